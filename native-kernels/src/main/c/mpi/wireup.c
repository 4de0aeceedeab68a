/* Connects every rank to every other rank, which costs ports if the library uses TCP. */
#include "mpi/job.h"
#include "mpi/rank_resources.h"
#include "mpi/tasks.h"

enum { GREETING_BYTES = 64 };

void task_wireup(void) {
  /* Each pair talks in one direction, since two ranks that dial at once make two connections. */
  for (int distance = 1; 2 * distance <= job.ranks; distance++) {
    ring_pass_across(distance, GREETING_BYTES, distance);
  }
  job_sync_max(ANY_PEER, 0);
  struct connections counts = rank_connections();
  report_value("sockets", "%d %d %d", counts.listening, counts.accepted, counts.connected);
}
