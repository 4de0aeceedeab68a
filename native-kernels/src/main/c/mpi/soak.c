/*
 * Runs the soak test, which sends the rounds of traffic.h with nonblocking calls. An empty end
 * marker follows the messages of each edge. A lost message then shows as a wrong message in its
 * place, and not as an endless wait.
 */
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "mpi/message_buffer.h"
#include "mpi/stride.h"
#include "mpi/tasks.h"
#include "mpi/traffic.h"

enum {
  ROUND_TAGS = 2048,      /* MPI guarantees tags only up to 32,767. */
  FLOOD_MESSAGES = 70000, /* This many wrap a 16-bit sequence number. */
  FLOOD_BURST = 250,
  CYCLES_PER_FLOOD = 256,
};

struct transfer {
  struct edge edge;
  bool outgoing;
  struct message_buffer buffer;
};

static struct soak {
  MPI_Comm communicators[COMMUNICATORS]; /* The last one has the ranks in reverse order. */
  struct round round;
  int count, end_marker_count;
  struct transfer *transfers;
  MPI_Request *requests, *end_markers;
  MPI_Status *statuses;
  int *awaited, *end_marker_peers, *finished;
  bool *received_from; /* It is indexed by rank, and used in rounds that receive from any source. */
} soak;

static int rank_in_communicator(const struct edge *edge, int rank) {
  return edge->communicator == COMMUNICATORS - 1 ? job.ranks - 1 - rank : rank;
}

static int tag_of(const struct edge *edge) {
  return TAG_SOAK + (int)(soak.round.number % ROUND_TAGS) * EDGES_PER_RANK + edge->slot;
}

static void start_request(const struct edge *edge, bool outgoing,
                          const struct message_buffer *buffer, MPI_Request *request) {
  MPI_Comm communicator = soak.communicators[edge->communicator];
  int to = rank_in_communicator(edge, edge->to);
  if (!outgoing) {
    CALL(edge->from, MPI_Irecv, buffer->start, buffer->count, buffer->type,
         soak.round.any_source ? MPI_ANY_SOURCE : rank_in_communicator(edge, edge->from),
         soak.round.any_tag ? MPI_ANY_TAG : tag_of(edge), communicator, request);
  } else if (edge->synchronous) {
    CALL(edge->to, MPI_Issend, buffer->start, buffer->count, buffer->type, to, tag_of(edge),
         communicator, request);
  } else {
    CALL(edge->to, MPI_Isend, buffer->start, buffer->count, buffer->type, to, tag_of(edge),
         communicator, request);
  }
}

static void post_edge(struct edge edge, bool outgoing) {
  int peer = outgoing ? edge.to : (soak.round.any_source ? ANY_PEER : edge.from);
  int64_t number = (soak.round.number * EDGES_PER_RANK + edge.slot) * MAX_EDGE_MESSAGES;
  for (int i = 0; i < edge.messages; i++, soak.count++) {
    struct transfer *transfer = &soak.transfers[soak.count];
    *transfer = (struct transfer){
        edge,
        outgoing,
        {.message_id = {edge.from, edge.to, number + i},
         .bytes = edge.bytes,
         .piece_bytes = outgoing ? edge.send_piece_bytes : edge.receive_piece_bytes}};
    message_buffer_open(&transfer->buffer, outgoing);
    start_request(&edge, outgoing, &transfer->buffer, &soak.requests[soak.count]);
    soak.awaited[soak.count] = peer;
  }
  if (edge.messages == 0 || soak.round.any_source) return;
  static unsigned char empty;
  soak.end_marker_peers[soak.end_marker_count] = peer;
  start_request(&edge, outgoing, &(struct message_buffer){.start = &empty, .type = MPI_BYTE},
                &soak.end_markers[soak.end_marker_count++]);
}

static void post_side(bool outgoing) {
  for (int from = 0; from < job.ranks; from++) {
    for (int slot = 0; slot < EDGES_PER_RANK && outgoing == (from == job.rank); slot++) {
      struct edge edge = traffic_edge(&soak.round, from, slot);
      if (outgoing || edge.to == job.rank) post_edge(edge, outgoing);
    }
  }
}

static void check_envelope(struct transfer *transfer, MPI_Status *status) {
  struct message_buffer *buffer = &transfer->buffer;
  int bytes;
  int from = rank_in_communicator(&transfer->edge, status->MPI_SOURCE);
  if (soak.round.any_source && from >= 0 && from < job.ranks) {
    buffer->message_id.from = from;
    if (soak.received_from[from]) pattern_fail(buffer->message_id, buffer->bytes, "is repeated");
    soak.received_from[from] = true;
  }
  CALL(NO_PEER, MPI_Get_elements, status, buffer->type, &bytes);
  if (bytes == 0) pattern_fail(buffer->message_id, buffer->bytes, "is lost");
  if ((size_t)bytes != buffer->bytes || from != buffer->message_id.from ||
      status->MPI_TAG != tag_of(&transfer->edge)) {
    pattern_fail(buffer->message_id, buffer->bytes,
                 "came as %d bytes from rank %d with tag %d, not %d", bytes, from, status->MPI_TAG,
                 tag_of(&transfer->edge));
  }
}

/* Checks a message at once, to catch a request that completes before its bytes have arrived. */
static void finish_transfer(int index, MPI_Status *status) {
  if (index < 0 || index >= soak.count || soak.awaited[index] == NO_PEER) {
    report_rank_fault("wrong", "rank %d was told of a request that it was not waiting for",
                      job.rank);
  }
  struct transfer *transfer = &soak.transfers[index];
  soak.awaited[index] = NO_PEER;
  if (!transfer->outgoing) {
    check_envelope(transfer, status);
    activity.messages++;
  }
  message_buffer_close(&transfer->buffer);
  activity.other_work++;
}

/* A call on several requests returns its errors in their statuses. */
static void require_success(int result, int statuses) {
  for (int i = 0; result == MPI_ERR_IN_STATUS && i < statuses; i++) {
    int error = soak.statuses[i].MPI_ERROR;
    if (error != MPI_SUCCESS && error != MPI_ERR_PENDING) job_failed(error);
  }
  if (result != MPI_SUCCESS) job_failed(result);
}

/* Returns how many requests it completed. */
static int complete_some(void) {
  int count = 1;
  if (soak.round.completion == WAITANY) {
    CALL(NO_PEER, MPI_Waitany, soak.count, soak.requests, soak.finished, soak.statuses);
  } else if (soak.round.completion == WAITALL) {
    activity.call = "MPI_Waitall";
    count = soak.count;
    require_success(MPI_Waitall(count, soak.requests, soak.statuses), soak.count);
    for (int i = 0; i < count; i++) soak.finished[i] = i;
  } else {
    activity.call = "MPI_Testsome";
    for (;;) {
      sched_yield();
      int result = MPI_Testsome(soak.count, soak.requests, &count, soak.finished, soak.statuses);
      require_success(result, count);
      if (count == MPI_UNDEFINED) finish_transfer(-1, NULL);
      if (count > 0) break;
    }
  }
  activity.call = NULL;
  for (int i = 0; i < count; i++) finish_transfer(soak.finished[i], &soak.statuses[i]);
  return count;
}

static void run_round(int64_t number) {
  soak.round = traffic_round(number);
  soak.count = soak.end_marker_count = 0;
  memset(soak.received_from, 0, (size_t)job.ranks);
  /* A rank that sends first puts messages in the library's queue of unexpected messages. */
  bool sends_first = (soak.round.random >> (job.rank % 32)) & 1;
  post_side(sends_first);
  post_side(!sends_first);
  activity.peer_count = soak.count;
  activity.peers = soak.awaited;
  for (int left = soak.count; left > 0;) left -= complete_some();
  activity.peers = NULL;
  for (int i = 0; i < soak.end_marker_count; i++) {
    job_await(soak.end_marker_peers[i], 1, &soak.end_markers[i]);
  }
}

/* Sends many small messages between one pair of ranks, on one communicator. */
static void flood(int64_t cycle) {
  uint64_t words[FLOOD_BURST];
  MPI_Request requests[FLOOD_BURST];
  int from = (int)(traffic_round(cycle).random % (uint64_t)job.ranks);
  int to = (from + 1) % job.ranks;
  for (int first = 0; first < FLOOD_MESSAGES && (job.rank == from || job.rank == to);
       first += FLOOD_BURST) {
    for (int i = 0; i < FLOOD_BURST; i++) {
      if (job.rank == from) {
        pattern_fill(&words[i], 8, (struct message_id){from, to, first + i});
        CALL(to, MPI_Isend, &words[i], 8, MPI_BYTE, to, TAG_DATA, MPI_COMM_WORLD, &requests[i]);
      } else {
        CALL(from, MPI_Irecv, &words[i], 8, MPI_BYTE, from, TAG_DATA, MPI_COMM_WORLD, &requests[i]);
      }
    }
    for (int i = 0; i < FLOOD_BURST; i++) {
      job_await(from + to - job.rank, 1, &requests[i]);
      if (job.rank == from) continue;
      pattern_check(&words[i], 8, (struct message_id){from, to, first + i});
      activity.messages++;
    }
  }
}

static void create_soak(void) {
  size_t max_transfers = (size_t)job.ranks * EDGES_PER_RANK * MAX_EDGE_MESSAGES;
  soak.transfers = job_allocate(max_transfers * sizeof *soak.transfers);
  soak.requests = job_allocate(max_transfers * sizeof *soak.requests);
  soak.end_markers = job_allocate(max_transfers * sizeof *soak.end_markers);
  soak.statuses = job_allocate(max_transfers * sizeof *soak.statuses);
  soak.awaited = job_allocate(max_transfers * sizeof(int));
  soak.end_marker_peers = job_allocate(max_transfers * sizeof(int));
  soak.finished = job_allocate(max_transfers * sizeof(int));
  soak.received_from = job_allocate((size_t)job.ranks);
  soak.communicators[0] = MPI_COMM_WORLD;
  CALL(NO_PEER, MPI_Comm_dup, MPI_COMM_WORLD, &soak.communicators[1]);
  activity.other_work++;
  CALL(NO_PEER, MPI_Comm_split, MPI_COMM_WORLD, 0, job.ranks - job.rank, &soak.communicators[2]);
}

static void end_soak(void) {
  for (int i = 0; i < COMMUNICATORS; i++) {
    int has_message;
    CALL(NO_PEER, MPI_Iprobe, MPI_ANY_SOURCE, MPI_ANY_TAG, soak.communicators[i], &has_message,
         soak.statuses);
    if (has_message) {
      report_rank_fault("wrong", "rank %d was left with a repeated message", job.rank);
    }
    if (i > 0) CALL(NO_PEER, MPI_Comm_free, &soak.communicators[i]);
  }
  stride_free_cache();
}

void task_waitany(void) {
  static struct histogram round_times;
  create_soak();
  int64_t began = clock_now();
  int64_t cycle = 0;
  do {
    for (int i = 0; i < ROUNDS_PER_CYCLE; i++) {
      int64_t round_began = clock_now();
      run_round(cycle * ROUNDS_PER_CYCLE + i);
      histogram_record(&round_times, clock_now() - round_began);
    }
    if (cycle % CYCLES_PER_FLOOD == 1) flood(cycle);
    cycle++;
    /* At least three cycles run, since the third has sequence numbers that have wrapped. */
  } while (job_sync_max(ANY_PEER, cycle < 3 || clock_now() - began < job_option("window")));
  end_soak();
  job_announce_latency("round", &round_times);
}
