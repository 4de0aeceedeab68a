/* Draws the shape, the sizes and the options of the soak test's messages. */
#include "mpi/traffic.h"

#include "common/random.h"
#include "mpi/job.h"
#include "mpi/pattern.h"
#include "mpi/stride.h"

enum { MAX_FAN_IN = 32, MAX_COMMON_BYTES = 256 << 10, MAX_HEADER_BYTES = 96 };

/* Open MPI, MPICH and UCX change from one protocol to the next at these sizes. */
static const size_t protocol_limits[] = {128,   256,   1024,  2048,  4096,  8192,
                                         12288, 16384, 32768, 65536, 131072};

static size_t random_below(uint64_t *random, size_t bound) {
  return random_next(random) % bound;
}

static size_t random_size(uint64_t *random, size_t largest) {
  size_t kind = random_below(random, 100);
  size_t bytes;
  if (kind < 45) {
    bytes = 1 + random_below(random, 256);
  } else if (kind < 85) { /* A limit may include the library's header. */
    bytes =
        protocol_limits[random_below(random, sizeof protocol_limits / sizeof *protocol_limits)] + 8;
    bytes -= random_below(random, kind < 65 ? 16 : MAX_HEADER_BYTES + 8);
  } else {
    bytes = random_below(
                random, kind < 99 ? (size_t)MAX_COMMON_BYTES >> random_below(random, 8) : largest) |
            1;
  }
  return bytes < largest ? bytes : largest;
}

struct round traffic_round(int64_t number) {
  uint64_t random = pattern_seed + (uint64_t)number * 0x100000001;
  struct round round = {.number = number,
                        .shape = (enum shape)(number % SHAPES),
                        .completion = (enum completion)(number / SHAPES % COMPLETIONS)};
  round.any_source = round.shape == FAN_IN && random_below(&random, 2) == 0;
  round.any_tag = !round.any_source && random_below(&random, 4) == 0;
  round.random = random_next(&random);
  return round;
}

/* Returns how many ranks ahead of the sender the receiver is, or 0 if there is no edge. */
static int distance_to_receiver(const struct round *round, int from, int slot, uint64_t *random) {
  int others = job.ranks - 1;
  int common = (int)(round->random >> 40);
  if (round->shape == GRAPH) return 1 + (int)random_below(random, (size_t)others);
  if (round->shape == HALO) {
    int distance = slot < 2 ? 1 : 1 + common % others;
    return slot % 2 == 0 ? distance : job.ranks - distance;
  }
  int to_root = (common % job.ranks + job.ranks - from) % job.ranks;
  return slot == 0 && to_root <= MAX_FAN_IN ? to_root : 0;
}

struct edge traffic_edge(const struct round *round, int from, int slot) {
  static size_t max_bytes;
  if (max_bytes == 0) max_bytes = (size_t)job_option("bytes");
  /* A receive from any source must fit whichever message comes, so all edges then draw the same. */
  uint64_t random =
      round->random + (round->any_source ? 0 : (uint64_t)(from * EDGES_PER_RANK + slot));
  int distance = distance_to_receiver(round, from, slot, &random);
  struct edge edge = {.from = from, .to = (from + distance) % job.ranks, .slot = slot};
  if (distance == 0) return edge;
  bool bounded = round->shape == FAN_IN && max_bytes > MAX_COMMON_BYTES;
  edge.bytes = random_size(&random, bounded ? MAX_COMMON_BYTES : max_bytes);
  edge.messages = round->any_source || edge.bytes > MAX_COMMON_BYTES
                      ? 1
                      : 1 + (int)random_below(&random, MAX_EDGE_MESSAGES);
  edge.communicator = (int)random_below(&random, COMMUNICATORS);
  edge.synchronous = random_below(&random, 4) == 0;
  size_t piece = 1 + random_below(&random, MAX_PIECE_BYTES);
  size_t sides = random_below(&random, 12);
  if (sides < 3 && edge.bytes >= 2 * piece) {
    edge.bytes -= edge.bytes % piece;
    edge.send_piece_bytes = sides != 0 ? piece : 0;
    edge.receive_piece_bytes = sides != 1 ? piece : 0;
  }
  return edge;
}
