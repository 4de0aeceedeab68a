/* Runs the tasks that need only a little traffic, which they pass around a ring of all ranks. */
#include <signal.h>

#include "common/clock.h"
#include "mpi/message_buffer.h"
#include "mpi/tasks.h"

/* This gives the launcher time to forward the victim's last line. MpiKill.java subtracts it. */
#define PAUSE_BEFORE_SIGNAL (100 * MILLISECOND)

void ring_pass_across(int distance, size_t bytes, int64_t number) {
  int next = (job.rank + distance) % job.ranks;
  int previous = (job.rank + job.ranks - distance) % job.ranks;
  struct message_buffer out = {.message_id = {job.rank, next, number}, .bytes = bytes};
  struct message_buffer in = {.message_id = {previous, job.rank, number}, .bytes = bytes};
  MPI_Request sent, received;
  message_buffer_open(&out, true);
  message_buffer_open(&in, false);
  CALL(previous, MPI_Irecv, in.start, in.count, in.type, previous, TAG_DATA, MPI_COMM_WORLD,
       &received);
  CALL(next, MPI_Issend, out.start, out.count, out.type, next, TAG_DATA, MPI_COMM_WORLD, &sent);
  job_await(previous, 1, &received);
  message_buffer_close(&in);
  activity.messages++;
  job_await(next, 1, &sent);
  message_buffer_close(&out);
}

void ring_pass(size_t bytes, int64_t number) {
  ring_pass_across(1, bytes, number);
}

void task_lifecycle(void) {
  static const size_t sizes[] = {8, 200, 2000, 5001, 100001};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) ring_pass(sizes[i], (int64_t)i + 1);
}

/* The victim signals itself, since it may be on any host. */
void task_kill(void) {
  job_sync_max(ANY_PEER, 0);
  int64_t due = clock_now() + job_option("delay");
  for (int64_t number = 1; job.rank != job_option("victim") || clock_now() < due; number++) {
    ring_pass(number % 2 == 0 ? 200 : 100001, number);
  }
  int number = (int)job_option("signal");
  report_value("doomed", "%d", number);
  clock_sleep_until(clock_now() + PAUSE_BEFORE_SIGNAL);
  signal(number, SIG_DFL);
  raise(number);
  clock_sleep_until(NEVER); /* A launcher may wake a stopped rank in order to end it. */
}
