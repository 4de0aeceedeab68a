/* Checks a kernel's accelerations against plain FP64 code that shares nothing with it. */
#pragma once

#include "nbody/bodies.h"

/*
 * The largest error among `samples` of the bodies [first, last), relative to the summed magnitudes
 * of the pulls on each body. Pulls that nearly cancel would make a correct kernel look wrong by
 * any other measure. Infinite if an acceleration is not a number.
 */
double reference_error(const struct bodies *bodies, int first, int last, int samples,
                       uint64_t *random);

/* The largest such error that rounding can explain. */
double reference_tolerance(const struct bodies *bodies);
