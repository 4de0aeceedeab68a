#include "mpi/traffic.h"

#include "common/random.h"
#include "mpi/job.h"
#include "mpi/pattern.h"
#include "mpi/stride.h"

enum { MAX_FANNING_IN = 32, USUAL_LARGEST = 256 << 10, MAX_HEADER_LENGTH = 96 };

/* Where Open MPI, MPICH and UCX change from one protocol to the next. */
static const size_t limits[] = {128,   256,   1024,  2048,  4096,  8192,
                                12288, 16384, 32768, 65536, 131072};

static size_t roll(uint64_t *dice, size_t sides) {
  return random_next(dice) % sides;
}

static size_t roll_bytes(uint64_t *dice, size_t largest) {
  size_t kind = roll(dice, 100), bytes;
  if (kind < 45) {
    bytes = 1 + roll(dice, 256);
  } else if (kind < 85) { /* a limit may count the library's header */
    bytes = limits[roll(dice, sizeof limits / sizeof *limits)] + 8;
    bytes -= roll(dice, kind < 65 ? 16 : MAX_HEADER_LENGTH + 8);
  } else {
    bytes = roll(dice, kind < 99 ? (size_t)USUAL_LARGEST >> roll(dice, 8) : largest) | 1;
  }
  return bytes < largest ? bytes : largest;
}

struct round traffic_round(int64_t number) {
  uint64_t dice = pattern_seed + (uint64_t)number * 0x100000001;
  struct round round = {.number = number,
                        .shape = (enum shape)(number % SHAPES),
                        .completion = (enum completion)(number / SHAPES % COMPLETIONS)};
  round.any_source = round.shape == FAN_IN && roll(&dice, 2) == 0;
  round.any_tag = !round.any_source && roll(&dice, 4) == 0;
  round.dice = random_next(&dice);
  return round;
}

/* How many ranks further on the receiver is; 0 if there is no edge. */
static int reach(const struct round *round, int from, int slot, uint64_t *dice) {
  int others = job.ranks - 1, common = (int)(round->dice >> 40);
  if (round->shape == GRAPH) return 1 + (int)roll(dice, (size_t)others);
  if (round->shape == HALO) {
    int distance = slot < 2 ? 1 : 1 + common % others;
    return slot % 2 == 0 ? distance : job.ranks - distance;
  }
  int to_root = (common % job.ranks + job.ranks - from) % job.ranks;
  return slot == 0 && to_root <= MAX_FANNING_IN ? to_root : 0;
}

struct edge traffic_edge(const struct round *round, int from, int slot) {
  static size_t most_bytes;
  if (most_bytes == 0) most_bytes = (size_t)job_option("bytes");
  /* A receive from any source must fit whichever message comes, so then all are alike. */
  uint64_t dice = round->dice + (round->any_source ? 0 : (uint64_t)(from * EDGES + slot));
  int distance = reach(round, from, slot, &dice);
  struct edge edge = {.from = from, .to = (from + distance) % job.ranks, .slot = slot};
  if (distance == 0) return edge;
  bool bounded = round->shape == FAN_IN && most_bytes > USUAL_LARGEST;
  edge.bytes = roll_bytes(&dice, bounded ? USUAL_LARGEST : most_bytes);
  edge.messages =
      round->any_source || edge.bytes > USUAL_LARGEST ? 1 : 1 + (int)roll(&dice, EDGE_MESSAGES);
  edge.communicator = (int)roll(&dice, COMMUNICATORS);
  edge.synchronous = roll(&dice, 4) == 0;
  size_t piece = 1 + roll(&dice, MAX_PIECE_LENGTH), sides = roll(&dice, 12);
  if (sides < 3 && edge.bytes >= 2 * piece) {
    edge.bytes -= edge.bytes % piece;
    edge.piece_out = sides != 0 ? piece : 0;
    edge.piece_in = sides != 1 ? piece : 0;
  }
  return edge;
}
