/* Measures the link between every pair of ranks, pairing them as in a round-robin tournament. */
#include <stdio.h>

#include "mpi/job.h"
#include "mpi/tasks.h"

/* The last position is fixed while the others rotate. With an odd number of ranks it is empty. */
static int peer_in_round(int round, int positions) {
  int rotating = positions - 1;
  if (job.rank == rotating) return round;
  return job.rank == round ? rotating : (2 * round - job.rank + rotating) % rotating;
}

void task_links(void) {
  static struct histogram one_way, delivery;
  size_t bytes = (size_t)job_option("bytes");
  int positions = (job.ranks + 1) / 2 * 2;
  for (int round = 0; round < positions - 1; round++) {
    int peer = peer_in_round(round, positions);
    job_sync_max(ANY_PEER, 0);
    if (peer == job.ranks) continue;
    int low = peer < job.rank ? peer : job.rank;
    int high = peer + job.rank - low;
    double latency = pingpong_with_peer(peer, 8, &one_way);
    double out = stream_between(low, high, peer, bytes, &delivery);
    double back = stream_between(high, low, peer, bytes, &delivery);
    char name[32];
    snprintf(name, sizeof name, "link.%d", high);
    if (job.rank == low) {
      report_value(name, "%f %f", latency, (out < back ? out : back) * (double)bytes);
    }
  }
  job_announce_latency("one_way", &one_way);
}
