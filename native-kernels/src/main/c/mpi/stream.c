/* Rank 2n sends bursts of messages to rank 2n+1, which acknowledges each, as in osu_mbw_mr. */
#include "mpi/batch_timer.h"
#include "mpi/slots.h"
#include "mpi/tasks.h"

/* Each message has its own buffer, so a burst of many large messages would measure main memory. */
enum {
  MAX_BURST_MESSAGES = 64,
  MAX_BURST_BYTES = 8 << 20,
  MAX_BATCH_BURSTS = 16,
  MAX_STREAM_BATCH_BYTES = 1 << 20
};

static void send_burst(const struct slots *slots, int first, int burst, int peer) {
  MPI_Request requests[MAX_BURST_MESSAGES];
  MPI_Status statuses[MAX_BURST_MESSAGES];
  char ack;
  for (int i = 0; i < burst; i++) {
    void *message = slots_prepare_send(slots, first + i);
    CALL(peer, MPI_Isend, message, (int)slots->bytes, MPI_BYTE, peer, TAG_DATA, MPI_COMM_WORLD,
         &requests[i]);
  }
  CALL(peer, MPI_Waitall, burst, requests, statuses);
  CALL(peer, MPI_Recv, &ack, 1, MPI_BYTE, peer, TAG_ACK, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Records how long after the start of the burst each message arrived. */
static void receive_burst(const struct slots *slots, int first, int burst, int peer,
                          int64_t *delays) {
  MPI_Request requests[MAX_BURST_MESSAGES];
  MPI_Status statuses[MAX_BURST_MESSAGES];
  int64_t began = clock_now();
  for (int i = 0; i < burst; i++) {
    CALL(peer, MPI_Irecv, slots_at(slots, first + i), (int)slots->bytes, MPI_BYTE, peer, TAG_DATA,
         MPI_COMM_WORLD, &requests[i]);
  }
  for (int left = burst, count, which[MAX_BURST_MESSAGES]; left > 0; left -= count) {
    CALL(peer, MPI_Waitsome, burst, requests, &count, which, statuses);
    for (int i = 0; i < count; i++) slots_finish_receive(slots, first + which[i]);
    int64_t delay = clock_now() - began;
    for (int i = 0; i < count; i++) delays[first + which[i]] = delay;
    activity.messages += count;
  }
  CALL(peer, MPI_Send, "", 1, MPI_BYTE, peer, TAG_ACK, MPI_COMM_WORLD);
}

/* Returns how many items fit in `room` bytes, but at least 1 and at most `max_count`. */
static int count_that_fits(size_t room, size_t item_bytes, int max_count) {
  int count = max_count;
  if (room / item_bytes <= (size_t)max_count) {
    count = room < item_bytes ? 1 : (int)(room / item_bytes);
  }
  return count;
}

double stream_between(int from, int to, int partner, size_t bytes, struct histogram *delivery) {
  int burst = count_that_fits(MAX_BURST_BYTES, bytes, MAX_BURST_MESSAGES);
  struct batch_timer timer = {
      .partner = partner,
      .max_size = count_that_fits(MAX_STREAM_BATCH_BYTES, bytes * (size_t)burst, MAX_BATCH_BURSTS),
      .window_ns = job_option("window")};
  struct slots slots;
  struct message_id message_id = {from, to, 0};
  int64_t delays[MAX_BURST_MESSAGES * MAX_BATCH_BURSTS], messages = 0, elapsed = 0;
  bool sends = job.rank == from;
  slots_create(&slots, bytes, burst * timer.max_size);
  while (batch_timer_next(&timer)) {
    int count = timer.size * burst;
    if (sends) slots_fill(&slots, count, message_id);
    job_sync_max(partner, 0);
    int64_t began = clock_now();
    for (int first = 0; first < count; first += burst) {
      if (sends) {
        send_burst(&slots, first, burst, to);
      } else {
        receive_burst(&slots, first, burst, from, delays);
      }
    }
    /* Concurrent pairs take the slowest pair's time, and no pair checks while another sends. */
    int64_t took = job_sync_max(partner, sends ? clock_now() - began : 0);
    if (!sends) slots_check(&slots, count, message_id);
    message_id.number += count;
    if (!timer.measured) continue;
    messages += count;
    elapsed += took;
    for (int i = 0; i < count && !sends; i++) histogram_record(delivery, delays[i]);
  }
  slots_free(&slots);
  return (double)messages * SECOND / (double)elapsed;
}

void task_stream(void) {
  static struct histogram delivery;
  double rate =
      stream_between(job.rank & ~1, job.rank | 1, ANY_PEER, (size_t)job_option("bytes"), &delivery);
  if (job.rank == 0) report_value("rate", "%f", rate * job.ranks / 2);
  job_announce_latency("delivery", &delivery);
}
