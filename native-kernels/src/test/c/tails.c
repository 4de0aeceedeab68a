/*
 * tails record < NANOSECONDS...
 * tails stall rate=N count=N trip=NS stall=NS
 *
 * This program announces a native histogram, either of the numbers that it reads or of the real
 * message loop with one late echo. It replaces the clock and the channel, so every time is exact.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/announce.h"
#include "common/clock.h"
#include "common/options.h"
#include "msg/api.h"
#include "msg/channel.h"

enum { STALLED_ECHO = 100 };

static int64_t now = SECOND, trip_ns, stall_ns;
static uint64_t in_flight;
static struct histogram histogram;

int clock_gettime(clockid_t clock, struct timespec *time) {
  (void)clock;
  now += 100;
  *time = clock_timespec(now);
  return 0;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *until,
                    struct timespec *left) {
  (void)clock;
  (void)flags;
  (void)left;
  now = until->tv_sec * SECOND + until->tv_nsec;
  return 0;
}

const char *channel_send(struct channel *channel, const void *bytes, size_t length) {
  (void)channel;
  memcpy(&in_flight, bytes, length);
  return NULL;
}

const char *channel_receive(struct channel *channel, void *bytes, size_t length) {
  (void)channel;
  memcpy(bytes, &in_flight, length);
  now += trip_ns + (in_flight == STALLED_ECHO ? stall_ns : 0);
  return NULL;
}

static void exchange(char **options) {
  struct loop *loop = msg_create(sizeof in_flight);
  trip_ns = option_number(options, "trip", 0);
  stall_ns = option_number(options, "stall", 0);
  msg_pace(loop, (int)option_number(options, "rate", 0));
  if (msg_pingpong(loop, (int)option_number(options, "count", 0)) != 0) abort();
  for (int64_t value, count; msg_take_latencies(loop, &value, &count, 1) == 1;) {
    while (count-- > 0) histogram_record(&histogram, value);
  }
  msg_free(loop);
}

int main(int argc, char **argv) {
  if (argc > 1 && strcmp(argv[1], "stall") == 0) {
    exchange(argv);
  } else {
    for (int64_t nanos; scanf("%" SCNd64, &nanos) == 1;) histogram_record(&histogram, nanos);
  }
  announce_latency("times", &histogram);
  announce_done();
  return EXIT_SUCCESS;
}
