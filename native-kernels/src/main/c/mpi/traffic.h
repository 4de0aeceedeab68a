/* Who sends what in each round of the soak. Every rank works out the same from the seed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum shape { HALO, GRAPH, FAN_IN, SHAPES };
enum completion { WAITANY, TESTSOME, WAITALL, COMPLETIONS };

/* A rank has so many edges out in a round, and each carries up to so many messages. */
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
  int messages; /* 0 if there is no such edge */
  int communicator;
  bool synchronous;
  size_t bytes;
  size_t send_piece_bytes, receive_piece_bytes; /* see message_buffer.h */
};

/* Each cycle of rounds has every shape with every completion. */
struct round traffic_round(int64_t number);

struct edge traffic_edge(const struct round *round, int from, int slot);
