#include "mpi/job.h"

#include <sched.h>
#include <stdlib.h>

#include "common/announce.h"
#include "common/clock.h"
#include "common/options.h"

enum { YIELDS_BEFORE_SLEEP = 10000 };

struct job job;

void job_failed(int error) {
  char text[MPI_MAX_ERROR_STRING + 1] = "";
  int length, kind = MPI_ERR_UNKNOWN;
  MPI_Error_class(error, &kind);
  MPI_Error_string(kind, text, &length);
  if (kind == MPI_ERR_TRUNCATE) {
    report_rank_fault("wrong", "rank %d got a repeated or overlong message in %s", job.rank,
                      doing.call);
  }
  /* If a peer has crashed, this is only its echo, and must not be heard first. */
  clock_sleep_until(clock_now() + SECOND / 2);
  report_rank_fault("failed", "%s of rank %d: %s", doing.call, job.rank, text);
}

int64_t job_option(const char *name) {
  return option_number(job.options, name, 0);
}

void *job_allocate(size_t bytes) {
  void *memory = malloc(bytes);
  if (memory == NULL)
    report_rank_fault("error", "rank %d cannot allocate %zu bytes", job.rank, bytes);
  return memory;
}

void job_await(int peer, int count, MPI_Request *requests) {
  const char *started = doing.call;
  for (int i = 0, tries = 0; i < count;) {
    int done;
    doing.peer = peer, doing.call = started != NULL ? started : "MPI_Test";
    int result = MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE);
    if (result != MPI_SUCCESS) job_failed(result);
    if (done) {
      i++, tries = 0;
    } else if (tries < YIELDS_BEFORE_SLEEP) {
      tries++, sched_yield();
    } else {
      clock_sleep_until(clock_now() + 100 * MICROSECOND);
    }
  }
  doing.call = NULL;
  doing.chores++;
}

int64_t job_agree(int peer, int64_t value) {
  int64_t other;
  MPI_Request requests[2];
  if (peer == ANYBODY) {
    CALL(NOBODY, MPI_Iallreduce, &value, &other, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD, requests);
    doing.call = "MPI_Iallreduce";
    job_await(NOBODY, 1, requests);
  } else {
    CALL(peer, MPI_Irecv, &other, 1, MPI_INT64_T, peer, TAG_AGREE, MPI_COMM_WORLD, &requests[0]);
    CALL(peer, MPI_Isend, &value, 1, MPI_INT64_T, peer, TAG_AGREE, MPI_COMM_WORLD, &requests[1]);
    job_await(peer, 2, requests);
  }
  return other > value ? other : value;
}

void job_announce(const char *name, struct histogram *histogram) {
  MPI_Request request;
  int last = HISTOGRAM_BUCKETS;
  while (last > 1 && histogram->counts[last - 1] == 0) last--;
  last = (int)job_agree(ANYBODY, last);
  CALL(NOBODY, MPI_Ireduce, job.rank == 0 ? MPI_IN_PLACE : histogram->counts,
       job.rank == 0 ? histogram->counts : NULL, last, MPI_INT64_T, MPI_SUM, 0, MPI_COMM_WORLD,
       &request);
  doing.call = "MPI_Ireduce";
  job_await(NOBODY, 1, &request);
  if (job.rank == 0) announce_latency(name, histogram);
}
