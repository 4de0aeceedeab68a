/* The all-pairs force kernels, and the choice among them at run time. */
#pragma once

#include "nbody/bodies.h"

/* Sets the accelerations of bodies [first, last). The first is a multiple of BODIES_BLOCK. */
typedef void forces_kernel(const struct bodies *bodies, int first, int last);

/* Runs multiply-adds that wait for nothing, and returns how many flops that was. */
typedef int64_t peak_kernel(int64_t rounds);

struct kernels {
  forces_kernel *forces;
  peak_kernel *peak;
};

/* The instruction set is "avx2", "portable" or "best". NULL if this CPU lacks it. */
const struct kernels *kernels_select(const char *isa, bool fp64);
