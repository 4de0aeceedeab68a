/*
 * Plays the rounds of traffic.h with nonblocking calls. An empty message closes each edge, so that
 * one which is lost shows as a wrong message in its place, and not as a wait without end.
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
  ROUND_TAGS = 2048,      /* MPI promises tags only up to 32,767 */
  FLOOD_MESSAGES = 70000, /* past a 16-bit sequence number */
  FLOOD_BURST = 250,
  CYCLES_A_FLOOD = 256,
};

struct post {
  struct edge edge;
  bool outgoing;
  struct message_buffer buffer;
};

static struct soak {
  MPI_Comm communicators[COMMUNICATORS]; /* the last has the ranks in reverse */
  struct round round;
  int count, closers;
  struct post *posts;
  MPI_Request *requests, *closings;
  MPI_Status *statuses;
  int *awaited, *closing_peers, *finished;
  bool *heard; /* by rank, in a round that receives from any source */
} soak;

static int translated(const struct edge *edge, int rank) {
  return edge->communicator == COMMUNICATORS - 1 ? job.ranks - 1 - rank : rank;
}

static int tag_of(const struct edge *edge) {
  return TAG_SOAK + (int)(soak.round.number % ROUND_TAGS) * EDGES + edge->slot;
}

static void start_request(const struct edge *edge, bool outgoing,
                          const struct message_buffer *buffer, MPI_Request *request) {
  MPI_Comm communicator = soak.communicators[edge->communicator];
  int to = translated(edge, edge->to);
  if (!outgoing) {
    CALL(edge->from, MPI_Irecv, buffer->start, buffer->count, buffer->type,
         soak.round.any_source ? MPI_ANY_SOURCE : translated(edge, edge->from),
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
  int peer = outgoing ? edge.to : soak.round.any_source ? ANYBODY : edge.from;
  int64_t number = (soak.round.number * EDGES + edge.slot) * EDGE_MESSAGES;
  for (int i = 0; i < edge.messages; i++, soak.count++) {
    struct post *post = &soak.posts[soak.count];
    *post = (struct post){edge,
                          outgoing,
                          {.label = {edge.from, edge.to, number + i},
                           .bytes = edge.bytes,
                           .piece = outgoing ? edge.piece_out : edge.piece_in}};
    buffer_open(&post->buffer, outgoing);
    start_request(&edge, outgoing, &post->buffer, &soak.requests[soak.count]);
    soak.awaited[soak.count] = peer;
  }
  if (edge.messages == 0 || soak.round.any_source) return;
  static unsigned char nowhere;
  soak.closing_peers[soak.closers] = peer;
  start_request(&edge, outgoing, &(struct message_buffer){.start = &nowhere, .type = MPI_BYTE},
                &soak.closings[soak.closers++]);
}

static void post_side(bool outgoing) {
  for (int from = 0; from < job.ranks; from++) {
    for (int slot = 0; slot < EDGES && outgoing == (from == job.rank); slot++) {
      struct edge edge = traffic_edge(&soak.round, from, slot);
      if (outgoing || edge.to == job.rank) post_edge(edge, outgoing);
    }
  }
}

static void check_envelope(struct post *post, MPI_Status *status) {
  struct message_buffer *buffer = &post->buffer;
  int bytes, from = translated(&post->edge, status->MPI_SOURCE);
  if (soak.round.any_source && from >= 0 && from < job.ranks) {
    buffer->label.from = from;
    if (soak.heard[from]) pattern_reject(buffer->label, buffer->bytes, "is repeated");
    soak.heard[from] = true;
  }
  CALL(NOBODY, MPI_Get_elements, status, buffer->type, &bytes);
  if (bytes == 0) pattern_reject(buffer->label, buffer->bytes, "is lost");
  if ((size_t)bytes != buffer->bytes || from != buffer->label.from ||
      status->MPI_TAG != tag_of(&post->edge))
    pattern_reject(buffer->label, buffer->bytes,
                   "came as %d bytes from rank %d with tag %d, not %d", bytes, from,
                   status->MPI_TAG, tag_of(&post->edge));
}

/* At once, so that a request which is reported before its bytes are there is caught. */
static void finish(int index, MPI_Status *status) {
  if (index < 0 || index >= soak.count || soak.awaited[index] == NOBODY)
    report_rank_fault("wrong", "rank %d was told of a request that it was not waiting for",
                      job.rank);
  struct post *post = &soak.posts[index];
  soak.awaited[index] = NOBODY;
  if (!post->outgoing) check_envelope(post, status), doing.messages++;
  buffer_close(&post->buffer);
  doing.chores++;
}

/* A call on several requests gives its errors in their statuses. */
static void demand_success(int result, int statuses) {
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
    CALL(NOBODY, MPI_Waitany, soak.count, soak.requests, soak.finished, soak.statuses);
  } else if (soak.round.completion == WAITALL) {
    doing.call = "MPI_Waitall";
    demand_success(MPI_Waitall(count = soak.count, soak.requests, soak.statuses), soak.count);
    for (int i = 0; i < count; i++) soak.finished[i] = i;
  } else {
    for (doing.call = "MPI_Testsome"; sched_yield(), true;) {
      int result = MPI_Testsome(soak.count, soak.requests, &count, soak.finished, soak.statuses);
      demand_success(result, count);
      if (count == MPI_UNDEFINED) finish(-1, NULL);
      if (count > 0) break;
    }
  }
  doing.call = NULL;
  for (int i = 0; i < count; i++) finish(soak.finished[i], &soak.statuses[i]);
  return count;
}

static void play(int64_t number) {
  soak.round = traffic_round(number);
  soak.count = soak.closers = 0;
  memset(soak.heard, 0, (size_t)job.ranks);
  /* Sending first leaves messages in the queue of those that nobody expects yet. */
  bool sends_first = (soak.round.dice >> (job.rank % 32)) & 1;
  post_side(sends_first);
  post_side(!sends_first);
  doing.peer_count = soak.count, doing.peers = soak.awaited;
  for (int left = soak.count; left > 0;) left -= complete_some();
  doing.peers = NULL;
  for (int i = 0; i < soak.closers; i++) job_await(soak.closing_peers[i], 1, &soak.closings[i]);
}

/* Between one pair of ranks, on one communicator. */
static void flood(int64_t cycle) {
  uint64_t words[FLOOD_BURST];
  MPI_Request requests[FLOOD_BURST];
  int from = (int)(traffic_round(cycle).dice % (uint64_t)job.ranks), to = (from + 1) % job.ranks;
  for (int first = 0; first < FLOOD_MESSAGES && (job.rank == from || job.rank == to);
       first += FLOOD_BURST) {
    for (int i = 0; i < FLOOD_BURST; i++) {
      if (job.rank == from) {
        pattern_fill(&words[i], 8, (struct label){from, to, first + i});
        CALL(to, MPI_Isend, &words[i], 8, MPI_BYTE, to, TAG_DATA, MPI_COMM_WORLD, &requests[i]);
      } else {
        CALL(from, MPI_Irecv, &words[i], 8, MPI_BYTE, from, TAG_DATA, MPI_COMM_WORLD, &requests[i]);
      }
    }
    for (int i = 0; i < FLOOD_BURST; i++) {
      job_await(from + to - job.rank, 1, &requests[i]);
      if (job.rank == from) continue;
      pattern_check(&words[i], 8, (struct label){from, to, first + i});
      doing.messages++;
    }
  }
}

static void create_soak(void) {
  size_t most = (size_t)job.ranks * EDGES * EDGE_MESSAGES;
  soak.posts = job_allocate(most * sizeof *soak.posts);
  soak.requests = job_allocate(most * sizeof *soak.requests);
  soak.closings = job_allocate(most * sizeof *soak.closings);
  soak.statuses = job_allocate(most * sizeof *soak.statuses);
  soak.awaited = job_allocate(most * sizeof(int));
  soak.closing_peers = job_allocate(most * sizeof(int));
  soak.finished = job_allocate(most * sizeof(int));
  soak.heard = job_allocate((size_t)job.ranks);
  soak.communicators[0] = MPI_COMM_WORLD;
  CALL(NOBODY, MPI_Comm_dup, MPI_COMM_WORLD, &soak.communicators[1]);
  doing.chores++;
  CALL(NOBODY, MPI_Comm_split, MPI_COMM_WORLD, 0, job.ranks - job.rank, &soak.communicators[2]);
}

static void end_soak(void) {
  for (int i = 0; i < COMMUNICATORS; i++) {
    int stray;
    CALL(NOBODY, MPI_Iprobe, MPI_ANY_SOURCE, MPI_ANY_TAG, soak.communicators[i], &stray,
         soak.statuses);
    if (stray) report_rank_fault("wrong", "rank %d was left with a repeated message", job.rank);
    if (i > 0) CALL(NOBODY, MPI_Comm_free, &soak.communicators[i]);
  }
  stride_end();
}

void task_waitany(void) {
  static struct histogram round_times;
  create_soak();
  int64_t began = clock_now(), cycle = 0;
  do {
    for (int i = 0; i < CYCLE; i++) {
      int64_t round_began = clock_now();
      play(cycle * CYCLE + i);
      histogram_record(&round_times, clock_now() - round_began);
    }
    if (cycle % CYCLES_A_FLOOD == 1) flood(cycle);
    /* The third cycle runs with sequence numbers that have wrapped. */
  } while (job_agree(ANYBODY, ++cycle < 3 || clock_now() - began < job_option("window")));
  end_soak();
  job_announce("round", &round_times);
}
