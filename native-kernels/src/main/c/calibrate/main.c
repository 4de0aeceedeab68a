/*
 * shakedown-calibrate isa=I threads=N window=NS
 *
 * This program measures the baselines that other metrics are compared with: the cost of reading the
 * clock, the peak rate of multiply-adds, and how late a thread is when it does nothing but keep to
 * a schedule. With no window it ends at once, so that its launch can be timed.
 */
#include <stdlib.h>
#include <string.h>

#include "common/announce.h"
#include "common/clock.h"
#include "common/options.h"
#include "nbody/kernels.h"
#include "nbody/pool.h"

#define TICK (10 * MICROSECOND)

enum {
  CLOCK_READS = 10000,
  FMA_ROUNDS = 250000, /* This takes about a millisecond. */
  JITTER_THREADS = 2,  /* A ping-pong keeps this many threads busy. */
};

struct jitter_test {
  int64_t from, until;
  struct histogram lateness[JITTER_THREADS];
};

static struct pool *start_threads(int threads) {
  struct pool *pool = pool_create(threads, true);
  if (pool == NULL) announce_fault("error", "cannot start threads: %s", strerror(errno));
  return pool;
}

/* An interruption can only add time, so the shortest of many runs shows the hardware's speed. */
static double shortest_run_ns(int threads, pool_job *job, const void *context, int64_t window_ns) {
  struct pool *pool = start_threads(threads);
  int64_t shortest = NEVER;
  int64_t until = clock_now() + window_ns;
  int64_t began;
  do {
    began = clock_now();
    pool_run(pool, job, (void *)context);
    int64_t took = clock_now() - began;
    if (took < shortest) shortest = took;
    announce_heartbeat();
  } while (began < until);
  pool_free(pool);
  return (double)shortest;
}

static void read_clock(void *context, int thread) {
  (void)context;
  (void)thread;
  for (int i = 0; i < CLOCK_READS; i++) clock_now();
}

static void multiply_add(void *kernels, int thread) {
  (void)thread;
  ((const struct kernels *)kernels)->peak(FMA_ROUNDS);
}

static void measure_peak(const char *name, const struct kernels *kernels, int threads,
                         int64_t window_ns) {
  double flops = (double)kernels->peak(1) * FMA_ROUNDS * threads;
  announce_text(name, "%f", flops / shortest_run_ns(threads, multiply_add, kernels, window_ns));
}

/* Every tick that a stall covers is late, so a percentile of these is a share of the time. */
static void keep_schedule(void *context, int thread) {
  struct jitter_test *test = context;
  for (int64_t due = test->from; due < test->until; due += TICK) {
    int64_t now = clock_now();
    while (now < due) now = clock_now();
    histogram_record(&test->lateness[thread], now - due);
    /* Heartbeats are rare, since each wakes the harness, which may take this thread's core. */
    if (thread == 0 && (due - test->from) % SECOND == SECOND - TICK) announce_heartbeat();
  }
}

static void measure_jitter(int threads, int64_t window_ns) {
  static struct jitter_test test;
  struct pool *pool = start_threads(threads);
  memset(&test, 0, sizeof test); /* Otherwise the first page faults would count as jitter. */
  test.from = clock_now() + 10 * MILLISECOND;
  test.until = test.from + window_ns;
  pool_run(pool, keep_schedule, &test);
  pool_free(pool);
  for (int i = 0; i < threads; i++) announce_latency("jitter", &test.lateness[i]);
}

int main(int argc, char **argv) {
  (void)argc;
  const char *isa = option_text(argv, "isa", "best");
  const struct kernels *fp32 = kernels_select(isa, false);
  const struct kernels *fp64 = kernels_select(isa, true);
  int threads = (int)option_number(argv, "threads", 1);
  int64_t window_ns = option_number(argv, "window", 0);
  int64_t part_ns = window_ns / 8;
  if (fp32 == NULL) announce_fault("error", "this CPU lacks %s", isa);
  if (window_ns > 0) {
    announce_phase("peak");
    announce_text("timer_ns", "%f",
                  shortest_run_ns(1, read_clock, NULL, part_ns / 4) / CLOCK_READS);
    measure_peak("peak_fp32", fp32, 1, part_ns);
    measure_peak("peak_fp64", fp64, 1, part_ns);
    measure_peak("peak_fp32_all", fp32, threads, part_ns);
    measure_peak("peak_fp64_all", fp64, threads, part_ns);
    announce_phase("jitter");
    measure_jitter(threads < JITTER_THREADS ? threads : JITTER_THREADS, window_ns);
  }
  announce_done();
  return EXIT_SUCCESS;
}
