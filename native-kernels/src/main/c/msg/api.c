/* Sends messages to shakedown-peer, checks the answers and records their latency. */
#include "msg/api.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/histogram.h"
#include "msg/channel.h"
#include "msg/payload.h"

/* A sleep can overrun by about this much, so the loop spins for the last part of a wait. */
#define SPIN_BEFORE_DUE (300 * MICROSECOND)

enum { MAX_WINDOW_MESSAGES = 64 };

struct loop {
  struct channel channel;
  size_t bytes;
  uint64_t *outgoing, *incoming;
  uint64_t sequence;
  double interval_ns; /* It is the time between due times, or 0 to send at once. */
  int64_t paced_since;
  int64_t paced_count;
  char address[MAX_CHANNEL_ADDRESS_LENGTH];
  char fault[MAX_PAYLOAD_PROBLEM_LENGTH + 16];
  struct histogram latencies;
};

static int fail_if(struct loop *loop, const char *call) {
  if (call == NULL) return 0;
  snprintf(loop->fault, sizeof loop->fault, "%s %s: %s", channel_outcome(errno), call,
           strerror(errno));
  return -1;
}

static int fail_as_wrong(struct loop *loop, const char *problem) {
  snprintf(loop->fault, sizeof loop->fault, "wrong %s", problem);
  return -1;
}

void msg_free(struct loop *loop) {
  channel_close(&loop->channel);
  free(loop->outgoing);
  free(loop->incoming);
  free(loop);
}

struct loop *msg_create(int bytes) {
  struct loop *loop = calloc(1, sizeof *loop);
  if (loop == NULL) return NULL;
  loop->channel.socket = -1;
  loop->bytes = (size_t)bytes;
  loop->outgoing = payload_allocate(loop->bytes);
  loop->incoming = payload_allocate(loop->bytes);
  if (loop->outgoing != NULL && loop->incoming != NULL) return loop;
  msg_free(loop);
  return NULL;
}

const char *msg_fault(const struct loop *loop) {
  return loop->fault;
}

int msg_listen(struct loop *loop, const char *transport) {
  return fail_if(loop, channel_listen(&loop->channel, transport, loop->address));
}

const char *msg_address(const struct loop *loop) {
  return loop->address;
}

int msg_accept(struct loop *loop) {
  return fail_if(loop, channel_accept(&loop->channel));
}

void msg_pace(struct loop *loop, int rate) {
  loop->interval_ns = rate == 0 ? 0 : (double)SECOND / rate;
  loop->paced_since = clock_now();
  loop->paced_count = 1; /* This makes n messages take n intervals. */
}

int64_t msg_next_due(const struct loop *loop) {
  if (loop->interval_ns == 0) return NEVER;
  return loop->paced_since + (int64_t)(loop->interval_ns * (double)loop->paced_count);
}

/* Fills the next message and waits for its turn. Returns the time, and sets when it was due. */
static int64_t prepare(struct loop *loop, int64_t *due) {
  payload_fill(loop->outgoing, loop->bytes, loop->sequence++);
  int64_t now = clock_now();
  *due = loop->interval_ns == 0 ? now : msg_next_due(loop);
  loop->paced_count++;
  if (*due - now > SPIN_BEFORE_DUE) clock_sleep_until(*due - SPIN_BEFORE_DUE);
  while (now < *due) now = clock_now();
  return now;
}

int msg_pingpong(struct loop *loop, int count) {
  for (int i = 0; i < count; i++) {
    char problem[MAX_PAYLOAD_PROBLEM_LENGTH];
    int64_t due;
    int64_t sent = prepare(loop, &due);
    if (fail_if(loop, channel_send(&loop->channel, loop->outgoing, loop->bytes))) return -1;
    if (fail_if(loop, channel_receive(&loop->channel, loop->incoming, loop->bytes))) return -1;
    histogram_record(&loop->latencies, sent - due + (clock_now() - sent) / 2);
    if (!payload_check(loop->incoming, loop->bytes, loop->sequence - 1, problem)) {
      return fail_as_wrong(loop, problem);
    }
  }
  return 0;
}

int msg_stream(struct loop *loop, int count) {
  int64_t due[MAX_WINDOW_MESSAGES], arrived[MAX_WINDOW_MESSAGES];
  if (count > MAX_WINDOW_MESSAGES) {
    errno = EINVAL;
    return fail_if(loop, "msg_stream");
  }
  for (int i = 0; i < count; i++) {
    prepare(loop, &due[i]);
    if (fail_if(loop, channel_send(&loop->channel, loop->outgoing, loop->bytes))) return -1;
  }
  size_t length = (size_t)count * sizeof *arrived;
  if (fail_if(loop, channel_receive(&loop->channel, arrived, length))) return -1;
  int64_t now = clock_now();
  for (int i = 0; i < count; i++) {
    if (arrived[i] < due[i] || arrived[i] > now) return fail_as_wrong(loop, "a receipt is corrupt");
    histogram_record(&loop->latencies, arrived[i] - due[i]);
  }
  return 0;
}

int msg_take_latencies(struct loop *loop, int64_t *values, int64_t *counts, int capacity) {
  int taken = 0;
  for (int bucket = 0; bucket < HISTOGRAM_BUCKETS && taken < capacity; bucket++) {
    if (loop->latencies.counts[bucket] == 0) continue;
    values[taken] = histogram_value(bucket);
    counts[taken++] = loop->latencies.counts[bucket];
    loop->latencies.counts[bucket] = 0;
  }
  return taken;
}
