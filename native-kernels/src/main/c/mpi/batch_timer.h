/*
 * Splits a timed task into batches of a few milliseconds each. The batches of the first tenth of
 * the window's length are a warm-up, and are not measured.
 */
#pragma once

#include <stdbool.h>

#include "common/clock.h"
#include "mpi/job.h"

struct batch_timer {
  int partner; /* The partner, or with ANY_PEER every rank, must run the same batches. */
  int max_size;
  int64_t window_ns;
  int size;      /* The current batch has this many iterations. */
  bool measured; /* It is false during the warm-up. */
  int64_t began, batch_began;
};

/*
 * Agrees with the partner on the next batch. Returns false once the window is over and at least one
 * batch has been measured.
 */
static inline bool batch_timer_next(struct batch_timer *timer) {
  enum { GROW, KEEP, MEASURE, END }; /* The highest vote wins. */
  int64_t now = clock_now();
  int vote = timer->size == 0 || now - timer->batch_began > 5 * MILLISECOND ? KEEP : GROW;
  if (timer->size == 0) {
    timer->began = now;
    timer->size = 1;
  }
  if (now - timer->began > (timer->measured ? timer->window_ns : timer->window_ns / 10)) {
    vote = timer->measured ? END : MEASURE;
  }
  int64_t agreed = job_sync_max(timer->partner, vote);
  if (agreed == GROW) {
    timer->size = 2 * timer->size < timer->max_size ? 2 * timer->size : timer->max_size;
  }
  timer->batch_began = clock_now();
  if (agreed == MEASURE) {
    timer->measured = true;
    timer->began = timer->batch_began;
  }
  return agreed != END;
}
