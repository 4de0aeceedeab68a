/* Threads that share out the targets of one force evaluation. The caller is one of them. */
#pragma once

#include "nbody/kernels.h"

struct pool;

/* NULL, with errno set, if the threads could not be started. */
struct pool *pool_create(const struct bodies *bodies, forces_kernel *forces, int threads);
void pool_accelerate(struct pool *pool);
void pool_free(struct pool *pool);
