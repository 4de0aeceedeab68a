/* Ranks 2n and 2n+1 bounce a message, as osu_latency does, and every round trip is recorded. */
#include "mpi/batch_timer.h"
#include "mpi/slots.h"
#include "mpi/tasks.h"

/* Each batch opens with an untimed round trip, and closes with a message that gets no answer. */
enum { UNTIMED_MESSAGES = 2, MAX_BATCH_TRIPS = 1024, MAX_PINGPONG_BATCH_BYTES = 1 << 20 };

static inline void send_slot(const struct slots *out, int slot, int peer) {
  void *message = slots_prepare_send(out, slot);
  CALL(peer, MPI_Send, message, (int)out->bytes, MPI_BYTE, peer, TAG_DATA, MPI_COMM_WORLD);
}

static inline void receive_slot(const struct slots *in, int slot, int peer) {
  CALL(peer, MPI_Recv, slots_at(in, slot), (int)in->bytes, MPI_BYTE, peer, TAG_DATA, MPI_COMM_WORLD,
       MPI_STATUS_IGNORE);
  slots_finish_receive(in, slot);
  activity.messages++;
}

/*
 * The clock is read just after each send, while the message is in flight, so reading it delays
 * nothing. The gap between two readings is one whole round trip.
 */
static void lead(const struct slots *out, const struct slots *in, int trips, int peer,
                 int64_t *times) {
  send_slot(out, 0, peer);
  for (int i = 0; i <= trips; i++) {
    receive_slot(in, i, peer);
    send_slot(out, i + 1, peer);
    times[i] = clock_now();
  }
}

static void follow(const struct slots *out, const struct slots *in, int trips, int peer) {
  receive_slot(in, 0, peer);
  for (int i = 0; i <= trips; i++) {
    send_slot(out, i, peer);
    receive_slot(in, i + 1, peer);
  }
}

double pingpong_with_peer(int peer, size_t bytes, struct histogram *one_way) {
  size_t trips_that_fit = MAX_PINGPONG_BATCH_BYTES / bytes;
  int max_trips = MAX_BATCH_TRIPS;
  if (trips_that_fit <= MAX_BATCH_TRIPS) max_trips = trips_that_fit < 1 ? 1 : (int)trips_that_fit;
  struct batch_timer timer = {
      .partner = peer, .max_size = max_trips, .window_ns = job_option("window")};
  struct slots out, in;
  int64_t times[MAX_BATCH_TRIPS + 1], number = 0, total = 0, trips = 0;
  bool leads = job.rank < peer;
  slots_create(&out, bytes, max_trips + UNTIMED_MESSAGES);
  slots_create(&in, bytes, max_trips + UNTIMED_MESSAGES);
  for (; batch_timer_next(&timer); number += timer.size + UNTIMED_MESSAGES) {
    slots_fill(&out, timer.size + UNTIMED_MESSAGES, (struct message_id){job.rank, peer, number});
    if (leads) {
      lead(&out, &in, timer.size, peer, times);
    } else {
      follow(&out, &in, timer.size, peer);
    }
    slots_check(&in, timer.size + UNTIMED_MESSAGES - leads,
                (struct message_id){peer, job.rank, number});
    for (int i = 0; i < timer.size && leads && timer.measured; i++, trips++) {
      histogram_record(one_way, (times[i + 1] - times[i] + 1) / 2);
      total += times[i + 1] - times[i];
    }
  }
  slots_free(&out);
  slots_free(&in);
  return leads ? (double)total / (double)trips / 2 : 0;
}

void task_pingpong(void) {
  static struct histogram one_way;
  pingpong_with_peer(job.rank ^ 1, (size_t)job_option("bytes"), &one_way);
  job_announce_latency("one_way", &one_way);
}
