/* Creates the bodies of a simulation, and moves them. */
#include "nbody/bodies.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/random.h"

enum { ALIGNMENT = BODIES_BLOCK * sizeof(double) };

/* Sets three fields to a vector of the given length and a random direction. */
static void set_random_vector(struct bodies *bodies, enum field first, int body, double length,
                              uint64_t *random) {
  double z = 2 * random_unit(random) - 1;
  double angle = 2 * M_PI * random_unit(random);
  double across = length * sqrt(1 - z * z);
  bodies_set(bodies, first, body, across * cos(angle));
  bodies_set(bodies, first + 1, body, across * sin(angle));
  bodies_set(bodies, first + 2, body, length * z);
}

size_t bodies_stride(const struct bodies *bodies) {
  size_t bytes = (size_t)bodies->count * (bodies->fp64 ? sizeof(double) : sizeof(float));
  /*
   * The extra cache lines keep the arrays of a power-of-two system out of each other's cache sets.
   */
  return ((bytes + ALIGNMENT - 1) / ALIGNMENT + 1) * ALIGNMENT;
}

bool bodies_create(struct bodies *bodies, int count, bool fp64, uint64_t seed) {
  *bodies = (struct bodies){.count = count, .fp64 = fp64};
  size_t stride = bodies_stride(bodies);
  char *memory = aligned_alloc(ALIGNMENT, FIELDS * stride);
  if (memory == NULL) return false;
  memset(memory, 0, FIELDS * stride);
  for (int field = 0; field < FIELDS; field++) bodies->fields[field] = memory + field * stride;

  for (int body = 0; body < count; body++) {
    /* The last thousandth of the mass reaches to infinity, so it is left out. */
    double enclosed = 0.999 * random_unit(&seed);
    double radius = 1 / sqrt(pow(enclosed, -2.0 / 3) - 1);
    set_random_vector(bodies, X, body, radius, &seed);
    set_random_vector(bodies, VX, body, sqrt(0.5 / sqrt(1 + radius * radius)), &seed);
    bodies_set(bodies, MASS, body, (0.5 + random_unit(&seed)) / count);
  }
  return true;
}

void bodies_free(struct bodies *bodies) {
  free(bodies->fields[0]);
}

#define KICK_AND_DRIFT(real)                                  \
  for (int axis = 0; axis < 3; axis++) {                      \
    real *restrict position = bodies->fields[X + axis];       \
    real *restrict velocity = bodies->fields[VX + axis];      \
    real *restrict acceleration = bodies->fields[AX + axis];  \
    for (int body = 0; body < bodies->count; body++) {        \
      velocity[body] += (real)TIME_STEP * acceleration[body]; \
      position[body] += (real)TIME_STEP * velocity[body];     \
    }                                                         \
  }

void bodies_advance(struct bodies *bodies) {
  if (bodies->fp64) {
    KICK_AND_DRIFT(double)
  } else {
    KICK_AND_DRIFT(float)
  }
}
