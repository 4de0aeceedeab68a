/* Threads that stay for many jobs, and do each together. The caller is one of them. */
#pragma once

#include <stdbool.h>

/* Two cache lines, which some CPUs fetch together. What two threads write lies this far apart. */
enum { CACHE_LINE_PAIR = 128 };

struct pool;

/* Runs once on each thread. The caller's number is 0. */
typedef void pool_job(void *context, int thread);

/* NULL, with errno set, if the threads could not be started. One thread creates, uses and frees it.
 */
struct pool *pool_create(int threads, bool pinned);

/* Returns when every thread has finished the job. */
void pool_run(struct pool *pool, pool_job *job, void *context);

void pool_free(struct pool *pool);
