/* Hands out chunks of bodies to the threads of a pool, and gathers their sums. */
#include "nbody/solver.h"

#include <errno.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "nbody/pool.h"

enum { CHUNK_INTERACTIONS = 1 << 17, PAGE_BYTES = 4096 };

/* Threads take bodies in multiples of this, so that no two write to one pair of cache lines. */
enum { GRAIN_BODIES = CACHE_LINE_PAIR / sizeof(float) };

_Static_assert(GRAIN_BODIES % BODIES_BLOCK == 0, "kernels take whole blocks");

struct solver {
  const struct bodies *bodies;
  const struct kernels *kernels;
  struct pool *pool;
  int threads;
  int chunk_bodies;
  /* Each thread has one. It is NULL unless the method is symmetric. */
  struct partial_sums *partials;
  alignas(CACHE_LINE_PAIR) atomic_int next_body;
};

/* Each body has one writer and a fixed order of terms, so any thread gives the same bits. */
static void take_chunks(void *context, int thread) {
  struct solver *solver = context;
  int count = solver->bodies->count;
  (void)thread;
  for (int first; (first = atomic_fetch_add(&solver->next_body, solver->chunk_bodies)) < count;) {
    int last = first + solver->chunk_bodies < count ? first + solver->chunk_bodies : count;
    if (solver->partials == NULL) {
      solver->kernels->forces(solver->bodies, first, last);
    } else {
      solver->kernels->gather(solver->bodies, first, last, solver->partials, solver->threads);
    }
  }
}

/*
 * Rounding depends on which thread sums a pair, so the blocks are assigned in a fixed order. An
 * early block has more pairs than a late one, and reversing the order in every second round evens
 * that out.
 */
static void sum_pairs(void *context, int thread) {
  const struct solver *solver = context;
  const struct partial_sums *partial = &solver->partials[thread];
  memset(partial->per_axis[0], 0, 3 * bodies_stride(solver->bodies));
  for (int round = 0;; round++) {
    int position = round % 2 == 0 ? thread : solver->threads - 1 - thread;
    int first = (round * solver->threads + position) * BODIES_BLOCK;
    if (first >= solver->bodies->count) return;
    solver->kernels->pairs(solver->bodies, first, partial);
  }
}

/* Each thread is the first to touch its own pages, which puts them on its NUMA node. */
static bool allocate_partials(struct solver *solver) {
  size_t stride = bodies_stride(solver->bodies);
  solver->partials = calloc((size_t)solver->threads, sizeof *solver->partials);
  for (int thread = 0; solver->partials != NULL && thread < solver->threads; thread++) {
    char *memory = aligned_alloc(PAGE_BYTES, (3 * stride / PAGE_BYTES + 1) * PAGE_BYTES);
    if (memory == NULL) return false;
    solver->partials[thread] =
        (struct partial_sums){{memory, memory + stride, memory + 2 * stride}};
  }
  return solver->partials != NULL;
}

struct solver *solver_create(const struct bodies *bodies, const struct kernels *kernels,
                             bool symmetric, int threads, bool pinned) {
  struct solver *solver = aligned_alloc(CACHE_LINE_PAIR, sizeof *solver);
  if (solver == NULL) return NULL;
  int wanted = CHUNK_INTERACTIONS / (symmetric ? threads : bodies->count);
  int fair = bodies->count / threads / 4;
  int grains = (wanted < fair ? wanted : fair) / GRAIN_BODIES;
  *solver = (struct solver){.bodies = bodies,
                            .kernels = kernels,
                            .threads = threads,
                            .chunk_bodies = GRAIN_BODIES * (grains > 1 ? grains : 1)};
  if (!symmetric || allocate_partials(solver)) solver->pool = pool_create(threads, pinned);
  if (solver->pool != NULL) return solver;
  int error = errno;
  solver_free(solver);
  errno = error;
  return NULL;
}

void solver_accelerate(struct solver *solver) {
  if (solver->partials != NULL) pool_run(solver->pool, sum_pairs, solver);
  atomic_store(&solver->next_body, 0);
  pool_run(solver->pool, take_chunks, solver);
}

void solver_free(struct solver *solver) {
  if (solver->pool != NULL) pool_free(solver->pool);
  for (int thread = 0; solver->partials != NULL && thread < solver->threads; thread++) {
    free(solver->partials[thread].per_axis[0]);
  }
  free(solver->partials);
  free(solver);
}
