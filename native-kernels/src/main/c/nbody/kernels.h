/* Declares the force kernels, and chooses among their builds at run time. */
#pragma once

#include "nbody/bodies.h"

/* Sets the accelerations of bodies [first, last). The first is a multiple of BODIES_BLOCK. */
typedef void forces_kernel(const struct bodies *bodies, int first, int last);

/* These are one thread's sums for each body's acceleration, laid out like the bodies' arrays. */
struct partial_sums {
  void *per_axis[3];
};

/*
 * Adds the forces, in both directions, of each pair whose earlier body is in the block at `first`.
 */
typedef void pairs_kernel(const struct bodies *bodies, int first,
                          const struct partial_sums *partial);

/* Sets the accelerations of bodies [first, last) from the partial sums of all threads. */
typedef void gather_kernel(const struct bodies *bodies, int first, int last,
                           const struct partial_sums *partials, int threads);

/* Runs independent multiply-adds, and returns how many flops it did. */
typedef int64_t peak_kernel(int64_t rounds);

struct kernels {
  forces_kernel *forces;
  pairs_kernel *pairs;
  gather_kernel *gather;
  peak_kernel *peak;
};

/* `isa` is "avx512", "avx2", "portable" or "best". Returns NULL if this CPU lacks it. */
const struct kernels *kernels_select(const char *isa, bool fp64);
