/* Provides a pool of threads that all run each job together. The caller is one of them. */
#pragma once

#include <stdbool.h>

/* Some CPUs fetch two cache lines together, so data that two threads write lies this far apart. */
enum { CACHE_LINE_PAIR = 128 };

struct pool;

/* A job runs once on each thread. The caller is thread 0. */
typedef void pool_job(void *context, int thread);

/*
 * Returns NULL, with errno set, if the threads could not be started. The same thread must create,
 * use and free the pool.
 */
struct pool *pool_create(int threads, bool pinned);

/* Returns when every thread has finished the job. */
void pool_run(struct pool *pool, pool_job *job, void *context);

void pool_free(struct pool *pool);
