/* Joins the bodies, a solver and the reference check into one simulation on the CPU. */
#include "nbody/api.h"

#include <errno.h>
#include <stdlib.h>

#include "nbody/reference.h"
#include "nbody/solver.h"

struct simulation {
  struct bodies bodies;
  struct solver *solver;
  uint64_t random;
};

struct simulation *nbody_create(int count, int fp64, const char *isa, int symmetric, int threads,
                                int pinned, int64_t seed) {
  const struct kernels *kernels = kernels_select(isa, fp64);
  if (kernels == NULL) {
    errno = ENOTSUP;
    return NULL;
  }
  struct simulation *simulation = calloc(1, sizeof *simulation);
  if (simulation == NULL) return NULL;
  simulation->random = ~(uint64_t)seed;
  if (bodies_create(&simulation->bodies, count, fp64, (uint64_t)seed)) {
    simulation->solver = solver_create(&simulation->bodies, kernels, symmetric, threads, pinned);
    if (simulation->solver != NULL) return simulation;
    bodies_free(&simulation->bodies);
  }
  free(simulation);
  return NULL;
}

void nbody_step(struct simulation *simulation) {
  solver_accelerate(simulation->solver);
  bodies_advance(&simulation->bodies);
}

double nbody_error(struct simulation *simulation, int samples) {
  struct bodies *bodies = &simulation->bodies;
  solver_accelerate(simulation->solver);
  return reference_error(bodies, 0, bodies->count, samples, &simulation->random);
}

double nbody_tolerance(const struct simulation *simulation) {
  return reference_tolerance(&simulation->bodies);
}

void nbody_read(const struct simulation *simulation, int field, double *values) {
  for (int body = 0; body < simulation->bodies.count; body++) {
    values[body] = bodies_get(&simulation->bodies, field, body);
  }
}

void nbody_write(struct simulation *simulation, int field, const double *values) {
  for (int body = 0; body < simulation->bodies.count; body++) {
    bodies_set(&simulation->bodies, field, body, values[body]);
  }
}

void nbody_free(struct simulation *simulation) {
  solver_free(simulation->solver);
  bodies_free(&simulation->bodies);
  free(simulation);
}

int64_t nbody_peak(const char *isa, int fp64, int64_t rounds) {
  const struct kernels *kernels = kernels_select(isa, fp64);
  return kernels == NULL ? -1 : kernels->peak(rounds);
}
