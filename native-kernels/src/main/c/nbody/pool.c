#include "nbody/pool.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/clock.h"

/* Waking a sleeping thread can cost several percent of a step, so a thread first waits awake. */
#define AWAKE_WAIT (200 * MICROSECOND)

enum { CHUNK_INTERACTIONS = 1 << 17 };

struct pool {
  const struct bodies *bodies;
  forces_kernel *forces;
  int chunk;
  int workers;
  bool closing;
  atomic_uint begun; /* evaluations */
  atomic_uint ended;
  atomic_int busy; /* workers */
  atomic_int next; /* target */
  pthread_t threads[];
};

static void await_change(atomic_uint *counter, unsigned seen) {
  int64_t sleep_from = clock_now() + AWAKE_WAIT;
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

/* Each target has one writer and a fixed order of sources, so the sharing-out changes no bit. */
static void take_chunks(struct pool *pool) {
  int count = pool->bodies->count;
  for (int first; (first = atomic_fetch_add(&pool->next, pool->chunk)) < count;) {
    pool->forces(pool->bodies, first, first + pool->chunk < count ? first + pool->chunk : count);
  }
}

static void *work(void *argument) {
  struct pool *pool = argument;
  for (unsigned seen = 0;; seen++) {
    await_change(&pool->begun, seen);
    if (pool->closing) return NULL;
    take_chunks(pool);
    if (atomic_fetch_sub(&pool->busy, 1) == 1) advance(&pool->ended);
  }
}

struct pool *pool_create(const struct bodies *bodies, forces_kernel *forces, int threads) {
  struct pool *pool = calloc(1, sizeof *pool + (size_t)threads * sizeof *pool->threads);
  if (pool == NULL) return NULL;
  int wanted = CHUNK_INTERACTIONS / bodies->count, fair = bodies->count / threads / 4;
  int blocks = (wanted < fair ? wanted : fair) / BODIES_BLOCK;
  pool->chunk = BODIES_BLOCK * (blocks > 1 ? blocks : 1);
  pool->bodies = bodies;
  pool->forces = forces;
  for (; pool->workers < threads - 1; pool->workers++) {
    int error = pthread_create(&pool->threads[pool->workers], NULL, work, pool);
    if (error != 0) {
      pool_free(pool);
      errno = error;
      return NULL;
    }
  }
  return pool;
}

void pool_accelerate(struct pool *pool) {
  unsigned ended = atomic_load(&pool->ended);
  atomic_store(&pool->next, 0);
  atomic_store(&pool->busy, pool->workers);
  if (pool->workers > 0) advance(&pool->begun);
  take_chunks(pool);
  if (pool->workers > 0) await_change(&pool->ended, ended);
}

void pool_free(struct pool *pool) {
  pool->closing = true;
  advance(&pool->begun);
  for (int i = 0; i < pool->workers; i++) pthread_join(pool->threads[i], NULL);
  free(pool);
}
