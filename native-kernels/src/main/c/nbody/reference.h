/* Checks a kernel's accelerations against plain FP64 code that shares nothing with it. */
#pragma once

#include "nbody/bodies.h"

/*
 * Returns the largest error among `samples` of the bodies [first, last), or infinity if an
 * acceleration is not a number. The error is relative to the summed magnitudes of the forces on
 * each body. By any other measure, forces that nearly cancel would make a correct kernel look
 * wrong.
 */
double reference_error(const struct bodies *bodies, int first, int last, int samples,
                       uint64_t *random);

/* Returns the largest such error that rounding can explain. */
double reference_tolerance(const struct bodies *bodies);
