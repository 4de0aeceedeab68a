/*
 * Decides who sends what in each round of the soak test. Every rank works out the same traffic from
 * the seed.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum shape { HALO, GRAPH, FAN_IN, SHAPES };
enum completion { WAITANY, TESTSOME, WAITALL, COMPLETIONS };

/* An edge is the messages that one rank sends to one other rank in a round. */
enum {
  EDGES_PER_RANK = 4,
  MAX_EDGE_MESSAGES = 4,
  COMMUNICATORS = 3,
  ROUNDS_PER_CYCLE = SHAPES * COMPLETIONS
};

struct round {
  int64_t number;
  enum shape shape;
  enum completion completion;
  bool any_source, any_tag;
  uint64_t random;
};

struct edge {
  int from, to, slot;
  int messages; /* It is 0 if the edge does not exist. */
  int communicator;
  bool synchronous;
  size_t bytes;
  size_t send_piece_bytes, receive_piece_bytes; /* message_buffer.h explains pieces. */
};

/* Each cycle of rounds has every shape with every completion. */
struct round traffic_round(int64_t number);

struct edge traffic_edge(const struct round *round, int from, int slot);
