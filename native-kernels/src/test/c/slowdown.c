/*
 * scripts/measure-compare preloads this library. It delays the start of the program that SLOW_IN
 * names by SLOW_NS nanoseconds. SLOW_BY says how: "spin" computes, "sleep" waits, and "hungry"
 * computes while a second thread fills memory until the program ends.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

enum { SECOND_NS = 1000000000, FILLED_BYTES = 1 << 20 };

static long long now_ns(void) {
  struct timespec now;
  if (clock_gettime(CLOCK_MONOTONIC, &now) != 0) abort();
  return (long long)now.tv_sec * SECOND_NS + now.tv_nsec;
}

static void *fill_memory(void *unused) {
  static volatile char memory[FILLED_BYTES];
  for (size_t i = 0;; i = (i + 64) % sizeof memory) memory[i]++;
  return unused;
}

__attribute__((constructor)) static void slow_down(void) {
  const char *program = getenv("SLOW_IN");
  const char *way = getenv("SLOW_BY");
  const char *delay = getenv("SLOW_NS");
  if (program == NULL || way == NULL || delay == NULL) return;
  if (strcmp(program, program_invocation_short_name) != 0) return;
  long long end = now_ns() + atoll(delay);
  pthread_t thread;
  if (strcmp(way, "hungry") == 0 && pthread_create(&thread, NULL, fill_memory, NULL) != 0) abort();
  if (strcmp(way, "sleep") == 0) {
    struct timespec until = {end / SECOND_NS, end % SECOND_NS};
    if (prctl(PR_SET_TIMERSLACK, 1) != 0) abort();
    if (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) != 0) return;
  }
  while (now_ns() < end) continue;
}
