/* Every rank makes first contact with every other, which a library over TCP pays for in ports. */
#include "mpi/job.h"
#include "mpi/rank_resources.h"
#include "mpi/tasks.h"

enum { GREETING_BYTES = 64 };

void task_wireup(void) {
  /* One way only, or two ranks that call each other at once would make two connections. */
  for (int distance = 1; 2 * distance <= job.ranks; distance++)
    ring_pass_across(distance, GREETING_BYTES, distance);
  job_sync_max(ANY_PEER, 0);
  struct connections counts = rank_connections();
  report_value("sockets", "%d %d %d", counts.listening, counts.accepted, counts.connected);
}
