/* Divides the force computation among threads, by the all-pairs or the symmetric method. */
#pragma once

#include "nbody/kernels.h"

struct solver;

/* Returns NULL, with errno set, on failure. */
struct solver *solver_create(const struct bodies *bodies, const struct kernels *kernels,
                             bool symmetric, int threads, bool pinned);

/* Sets every acceleration. The same method and thread count always give the same bits. */
void solver_accelerate(struct solver *solver);

void solver_free(struct solver *solver);
