/* Holds a system of point masses in host memory, with one array for each coordinate. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "nbody/physics.h"

/* Kernels work on whole blocks of bodies, so massless bodies pad the arrays to a whole block. */
enum { BODIES_BLOCK = 16 };

enum field { X, Y, Z, MASS, VX, VY, VZ, AX, AY, AZ, FIELDS };

struct bodies {
  int count;
  bool fp64;
  void *fields[FIELDS]; /* Each is an array of float or of double. */
};

/* Creates a Plummer sphere of unequal masses. Returns false if memory ran out. */
bool bodies_create(struct bodies *bodies, int count, bool fp64, uint64_t seed);
void bodies_free(struct bodies *bodies);

/* Returns the bytes from one array to the next. That leaves room to read two extra vectors. */
size_t bodies_stride(const struct bodies *bodies);

/* Moves every body by one time step, using the current accelerations. */
void bodies_advance(struct bodies *bodies);

static inline double bodies_get(const struct bodies *bodies, enum field field, int body) {
  const void *values = bodies->fields[field];
  return bodies->fp64 ? ((const double *)values)[body] : (double)((const float *)values)[body];
}

static inline void bodies_set(struct bodies *bodies, enum field field, int body, double value) {
  if (bodies->fp64) {
    ((double *)bodies->fields[field])[body] = value;
  } else {
    ((float *)bodies->fields[field])[body] = (float)value;
  }
}
