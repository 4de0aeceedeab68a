/*
 * Wraps the MPI calls of every task, so that each call is checked and a hang in it can be reported.
 * It also has the functions that keep ranks in step.
 */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/histogram.h"
#include "mpi/report.h"

/* The soak test uses the tags from TAG_SOAK upward. */
enum { TAG_AGREE = 1, TAG_DATA, TAG_ACK, TAG_SOAK = 16 };

extern struct job {
  int rank, ranks;
  char **options;
} job;

/*
 * Makes an MPI call and checks its result. The call waits for awaited_peer, which may be NO_PEER.
 */
#define CALL(awaited_peer, function, ...)                    \
  do {                                                       \
    activity.peer = (awaited_peer);                          \
    activity.call = #function;                               \
    int call_result = function(__VA_ARGS__);                 \
    if (call_result != MPI_SUCCESS) job_failed(call_result); \
    activity.call = NULL;                                    \
  } while (0)

/* Reports that the current MPI call failed with this error, and exits. */
_Noreturn void job_failed(int error);

int64_t job_option(const char *name);
void *job_allocate(size_t bytes);

/*
 * Waits for the requests by polling and yielding. MPICH's own waits spin, which starves the other
 * ranks on an oversubscribed host.
 */
void job_await(int peer, int count, MPI_Request *requests);

/*
 * Waits for the peer, and returns the larger of the two ranks' values. With ANY_PEER it waits for
 * all ranks and returns the largest value.
 */
int64_t job_sync_max(int peer, int64_t value);

/* Merges the histograms of all ranks, and announces the result. */
void job_announce_latency(const char *name, struct histogram *histogram);
