/* Formats status lines, and flushes each one to standard output. */
#include "common/announce.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/clock.h"

enum { PAIRS_PER_LINE = 64 };

static void end_line(void) {
  /* If the write fails, the harness has gone, so there is no reason to continue. */
  if (putchar('\n') == EOF || fflush(stdout) == EOF) exit(EXIT_FAILURE);
}

void announce_phase(const char *name) {
  printf(ANNOUNCE_PREFIX "phase %s", name);
  end_line();
}

void announce_heartbeat(void) {
  static int64_t quiet_until;
  int64_t now = clock_now();
  if (now < quiet_until) return;
  quiet_until = now + 20 * MILLISECOND;
  printf(ANNOUNCE_PREFIX "beat");
  end_line();
}

void announce_idle(void) {
  printf(ANNOUNCE_PREFIX "idle");
  end_line();
}

void announce_call(const char *name) {
  printf(ANNOUNCE_PREFIX "call %s", name);
  end_line();
}

void announce_text(const char *name, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  printf(ANNOUNCE_PREFIX "value %s ", name);
  vprintf(format, arguments);
  va_end(arguments);
  end_line();
}

void announce_sample(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  printf(ANNOUNCE_PREFIX "sample at=%" PRId64 " ", clock_now());
  vprintf(format, arguments);
  va_end(arguments);
  end_line();
}

void announce_value(const char *name, int64_t value) {
  printf(ANNOUNCE_PREFIX "value %s %" PRId64, name, value);
  end_line();
}

void announce_latency(const char *name, const struct histogram *histogram) {
  int pairs = 0;
  for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
    if (histogram->counts[bucket] == 0) continue;
    if (pairs == 0) printf(ANNOUNCE_PREFIX "latency %s", name);
    printf(" %" PRId64 ":%" PRId64, histogram_value(bucket), histogram->counts[bucket]);
    pairs = (pairs + 1) % PAIRS_PER_LINE;
    if (pairs == 0) end_line();
  }
  if (pairs > 0) end_line();
}

void announce_done(void) {
  printf(ANNOUNCE_PREFIX "done");
  end_line();
}

void announce_fault(const char *outcome, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  printf(ANNOUNCE_PREFIX "fault %s ", outcome);
  vprintf(format, arguments);
  va_end(arguments);
  end_line();
  exit(EXIT_FAILURE);
}
