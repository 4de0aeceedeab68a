/* Starts, wakes and pins the threads of a pool. */
#include "nbody/pool.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/clock.h"
#include "nbody/cpus.h"

/*
 * Waking a sleeping thread can cost several percent of a step, so a thread first yields in a loop.
 */
#define YIELD_BEFORE_SLEEP (200 * MICROSECOND)

struct worker {
  struct pool *pool;
  int number;
  pthread_t thread;
};

struct pool {
  alignas(CACHE_LINE_PAIR) atomic_uint jobs_begun;
  pool_job *job; /* It is NULL when the pool closes. */
  void *context;
  alignas(CACHE_LINE_PAIR) atomic_int busy_workers;
  alignas(CACHE_LINE_PAIR) atomic_uint jobs_ended;
  alignas(CACHE_LINE_PAIR) int worker_count;
  struct worker *workers;
  struct cpus caller_mask; /* This was the caller's mask before it was pinned. */
  bool pinned;
};

static void await_change(atomic_uint *counter, unsigned seen) {
  int64_t sleep_from = clock_now() + YIELD_BEFORE_SLEEP;
  while (atomic_load(counter) == seen) {
    if (clock_now() < sleep_from) {
      sched_yield();
    } else {
      syscall(SYS_futex, counter, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
    }
  }
}

static void advance(atomic_uint *counter) {
  atomic_fetch_add(counter, 1);
  syscall(SYS_futex, counter, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static void *work(void *argument) {
  const struct worker *worker = argument;
  struct pool *pool = worker->pool;
  for (unsigned seen = 0;; seen++) {
    await_change(&pool->jobs_begun, seen);
    if (pool->job == NULL) return NULL;
    pool->job(pool->context, worker->number);
    if (atomic_fetch_sub(&pool->busy_workers, 1) == 1) advance(&pool->jobs_ended);
  }
}

/* If there are too few CPUs, or the kernel refuses one, the scheduler places the thread. */
static void pin(struct pool *pool) {
  int order[MAX_CPUS];
  if (!cpus_of(0, &pool->caller_mask) || cpus_by_preference(order) <= pool->worker_count) return;
  for (int i = 0; i < pool->worker_count; i++) cpus_pin(pool->workers[i].thread, order[i + 1]);
  pool->pinned = cpus_pin(pthread_self(), order[0]);
}

struct pool *pool_create(int threads, bool pinned) {
  struct pool *pool = aligned_alloc(CACHE_LINE_PAIR, sizeof *pool);
  if (pool == NULL) return NULL;
  *pool = (struct pool){.workers = calloc((size_t)threads, sizeof *pool->workers)};
  int error = pool->workers == NULL ? ENOMEM : 0;
  while (error == 0 && pool->worker_count < threads - 1) {
    struct worker *worker = &pool->workers[pool->worker_count];
    *worker = (struct worker){.pool = pool, .number = pool->worker_count + 1};
    error = pthread_create(&worker->thread, NULL, work, worker);
    pool->worker_count += error == 0;
  }
  if (error != 0) {
    pool_free(pool);
    errno = error;
    return NULL;
  }
  if (pinned && threads > 1) pin(pool);
  return pool;
}

void pool_run(struct pool *pool, pool_job *job, void *context) {
  unsigned jobs_ended = atomic_load(&pool->jobs_ended);
  pool->job = job;
  pool->context = context;
  atomic_store(&pool->busy_workers, pool->worker_count);
  if (pool->worker_count > 0) advance(&pool->jobs_begun);
  job(context, 0);
  if (pool->worker_count > 0) await_change(&pool->jobs_ended, jobs_ended);
}

void pool_free(struct pool *pool) {
  pool->job = NULL;
  advance(&pool->jobs_begun);
  for (int i = 0; i < pool->worker_count; i++) pthread_join(pool->workers[i].thread, NULL);
  if (pool->pinned) cpus_restore(&pool->caller_mask);
  free(pool->workers);
  free(pool);
}
