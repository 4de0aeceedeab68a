/* Checks MPI's results, waits for requests and keeps ranks in step. */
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
  int length;
  int error_class = MPI_ERR_UNKNOWN;
  MPI_Error_class(error, &error_class);
  MPI_Error_string(error_class, text, &length);
  if (error_class == MPI_ERR_TRUNCATE) {
    report_rank_fault("wrong", "rank %d got a repeated or overlong message in %s", job.rank,
                      activity.call);
  }
  /* This error may only be the result of a peer's crash, which must be reported first. */
  clock_sleep_until(clock_now() + SECOND / 2);
  report_rank_fault("failed", "%s of rank %d: %s", activity.call, job.rank, text);
}

int64_t job_option(const char *name) {
  return option_number(job.options, name, 0);
}

void *job_allocate(size_t bytes) {
  void *memory = malloc(bytes);
  if (memory == NULL) {
    report_rank_fault("error", "rank %d cannot allocate %zu bytes", job.rank, bytes);
  }
  return memory;
}

void job_await(int peer, int count, MPI_Request *requests) {
  const char *outer_call = activity.call;
  for (int i = 0, tries = 0; i < count;) {
    int done;
    activity.peer = peer;
    activity.call = outer_call != NULL ? outer_call : "MPI_Test";
    int result = MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE);
    if (result != MPI_SUCCESS) job_failed(result);
    if (done) {
      i++;
      tries = 0;
    } else if (tries < YIELDS_BEFORE_SLEEP) {
      tries++;
      sched_yield();
    } else {
      clock_sleep_until(clock_now() + 100 * MICROSECOND);
    }
  }
  activity.call = NULL;
  activity.other_work++;
}

int64_t job_sync_max(int peer, int64_t value) {
  int64_t other;
  MPI_Request requests[2];
  if (peer == ANY_PEER) {
    CALL(NO_PEER, MPI_Iallreduce, &value, &other, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD,
         requests);
    activity.call = "MPI_Iallreduce";
    job_await(NO_PEER, 1, requests);
  } else {
    CALL(peer, MPI_Irecv, &other, 1, MPI_INT64_T, peer, TAG_AGREE, MPI_COMM_WORLD, &requests[0]);
    CALL(peer, MPI_Isend, &value, 1, MPI_INT64_T, peer, TAG_AGREE, MPI_COMM_WORLD, &requests[1]);
    job_await(peer, 2, requests);
  }
  return other > value ? other : value;
}

void job_announce_latency(const char *name, struct histogram *histogram) {
  MPI_Request request;
  int last = HISTOGRAM_BUCKETS;
  while (last > 1 && histogram->counts[last - 1] == 0) last--;
  last = (int)job_sync_max(ANY_PEER, last);
  CALL(NO_PEER, MPI_Ireduce, job.rank == 0 ? MPI_IN_PLACE : histogram->counts,
       job.rank == 0 ? histogram->counts : NULL, last, MPI_INT64_T, MPI_SUM, 0, MPI_COMM_WORLD,
       &request);
  activity.call = "MPI_Ireduce";
  job_await(NO_PEER, 1, &request);
  if (job.rank == 0) announce_latency(name, histogram);
}
