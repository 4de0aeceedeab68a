/* What every task needs of MPI: calls that are made known and checked, and ways to keep in step. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/histogram.h"
#include "mpi/report.h"

/* The soak's own tags begin at TAG_SOAK. */
enum { TAG_AGREE = 1, TAG_DATA, TAG_ACK, TAG_SOAK = 16 };

extern struct job {
  int rank, ranks;
  char **options;
} job;

/* Makes an MPI call that waits for this peer, or for NOBODY in particular. */
#define CALL(awaited_peer, function, ...)                      \
  do {                                                         \
    activity.peer = (awaited_peer), activity.call = #function; \
    int call_result = function(__VA_ARGS__);                   \
    if (call_result != MPI_SUCCESS) job_failed(call_result);   \
    activity.call = NULL;                                      \
  } while (0)

/* Reports the error of the call that is under way. */
_Noreturn void job_failed(int error);

int64_t job_option(const char *name);
void *job_allocate(size_t bytes);

/* Waits by polling and yielding. MPICH's own waits spin, which starves a crowded host. */
void job_await(int peer, int count, MPI_Request *requests);

/* The larger of this rank's value and its peer's; with ANYBODY, the largest of all ranks'. */
int64_t job_sync_max(int peer, int64_t value);

/* Merges the histograms of all ranks, and announces the result. */
void job_announce_latency(const char *name, struct histogram *histogram);
