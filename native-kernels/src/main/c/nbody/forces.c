/*
 * Computes softened gravity, by the all-pairs method and by the symmetric method. A target is a
 * body whose acceleration is being computed, and a source is a body that attracts it. The Makefile
 * compiles this file once for each precision and instruction set.
 */
#include "nbody/kernels.h"
#include "nbody/lanes.h"

enum {
  /* A tile of sources takes 16 KiB in all, which stays in the L1 cache. */
  TILE_VECTORS = 4096 / sizeof(lanes),
  /* The symmetric method has smaller tiles, since their sums must stay there too. */
  PAIRS_TILE_VECTORS = 2048 / sizeof(lanes),
  /* The registers hold this many targets at once. */
  ROWS = WIDTH == 512 ? 2 : 1,
  /* This many independent multiply-adds cover latency times pipes on current CPUs. */
  FMA_CHAINS = 12,
};

_Static_assert(BODIES_BLOCK % LANES == 0, "the padding must fill the last vector");

struct body {
  real x, y, z, mass;
};

/* These are the offsets from a vector of sources to one target, and their softened squares. */
struct separation {
  lanes x, y, z, r2;
};

static inline struct body body_at(const struct bodies *bodies, int index) {
  const real *x = bodies->fields[X], *y = bodies->fields[Y], *z = bodies->fields[Z];
  const real *mass = bodies->fields[MASS];
  return (struct body){x[index], y[index], z[index], mass[index]};
}

static inline struct separation separation_of(struct body target, const struct bodies *bodies,
                                              long source) {
  const lanes *x = bodies->fields[X], *y = bodies->fields[Y], *z = bodies->fields[Z];
  lanes dx = target.x - x[source], dy = target.y - y[source], dz = target.z - z[source];
  return (struct separation){dx, dy, dz,
                             (real)(SOFTENING * SOFTENING) + dx * dx + dy * dy + dz * dz};
}

/*
 * Adds the acceleration that source vectors [from, to) give one target. With the target in
 * registers and the sources as memory operands, the loop issues little but arithmetic. Summing each
 * lane of each tile separately also keeps the rounding error nearly flat as N grows.
 */
static inline void add_tile(const struct bodies *bodies, int target, long from, long to,
                            lanes sums[3]) {
  const lanes *mass = bodies->fields[MASS];
  struct body body = body_at(bodies, target);
  lanes ax = {0}, ay = {0}, az = {0};
#pragma GCC unroll 2
  for (long source = from; source < to; source++) {
    struct separation d = separation_of(body, bodies, source);
    lanes strength = over_r_cubed(mass[source], d.r2);
    ax -= strength * d.x;
    ay -= strength * d.y;
    az -= strength * d.z;
  }
  sums[0] += ax;
  sums[1] += ay;
  sums[2] += az;
}

static void forces(const struct bodies *bodies, int first, int last) {
  long vectors = (bodies->count + LANES - 1) / LANES;
  for (; first < last; first += BODIES_BLOCK) {
    lanes sums[BODIES_BLOCK][3] = {{{0}}};
    for (long from = 0; from < vectors; from += TILE_VECTORS) {
      long to = from + TILE_VECTORS < vectors ? from + TILE_VECTORS : vectors;
      for (int i = 0; i < BODIES_BLOCK; i++) add_tile(bodies, first + i, from, to, sums[i]);
    }
    for (int axis = 0; axis < 3; axis++) {
      real *out = bodies->fields[AX + axis];
      for (int i = 0; i < BODIES_BLOCK; i++) out[first + i] = RESULT_SCALE * sum_of(sums[i][axis]);
    }
  }
}

/*
 * Adds the forces between ROWS targets and the source vectors [from, to) in both directions, scaled
 * by the weight. Each distance is computed two iterations early and each inverse cube one iteration
 * early, so that three short dependency chains overlap instead of one long one. The last two reads
 * fall in the gap after the array, and are not used.
 */
static inline void add_pairs(const struct bodies *bodies, int target, long from, long to,
                             real weight, const struct partial_sums *partial, lanes sums[ROWS][3]) {
  const lanes *mass = bodies->fields[MASS];
  lanes *x = partial->per_axis[0], *y = partial->per_axis[1], *z = partial->per_axis[2];
  struct body rows[ROWS];
  lanes scale = (lanes){0} + weight, unit[ROWS], next_r2[ROWS];
  lanes ax[ROWS] = {0}, ay[ROWS] = {0}, az[ROWS] = {0};
  for (int row = 0; row < ROWS; row++) {
    rows[row] = body_at(bodies, target + row);
    unit[row] = over_r_cubed(scale, separation_of(rows[row], bodies, from).r2);
    next_r2[row] = separation_of(rows[row], bodies, from + 1).r2;
  }
  for (long source = from; source < to; source++) {
    lanes sx = x[source], sy = y[source], sz = z[source];
    for (int row = 0; row < ROWS; row++) {
      lanes on_target = unit[row] * mass[source], on_sources = unit[row] * rows[row].mass;
      unit[row] = over_r_cubed(scale, next_r2[row]);
      next_r2[row] = separation_of(rows[row], bodies, source + 2).r2;
      struct separation d = separation_of(rows[row], bodies, source);
      ax[row] -= on_target * d.x;
      ay[row] -= on_target * d.y;
      az[row] -= on_target * d.z;
      sx += on_sources * d.x;
      sy += on_sources * d.y;
      sz += on_sources * d.z;
    }
    x[source] = sx;
    y[source] = sy;
    z[source] = sz;
  }
  for (int row = 0; row < ROWS; row++) {
    sums[row][0] += ax[row];
    sums[row][1] += ay[row];
    sums[row][2] += az[row];
  }
}

static void pairs(const struct bodies *given, int first, const struct partial_sums *partial) {
  const struct bodies bodies = *given; /* No store to a sum can alias this copy. */
  long vectors = (bodies.count + LANES - 1) / LANES;
  long beyond = (first + BODIES_BLOCK) / LANES;
  lanes sums[BODIES_BLOCK][3] = {{{0}}};
  /* A pair within the block is visited from both sides, so each visit counts half. */
  for (int i = 0; i < BODIES_BLOCK; i += ROWS) {
    add_pairs(&bodies, first + i, first / LANES, beyond, (real)0.5, partial, sums + i);
  }
  for (long from = beyond; from < vectors; from += PAIRS_TILE_VECTORS) {
    long to = from + PAIRS_TILE_VECTORS < vectors ? from + PAIRS_TILE_VECTORS : vectors;
    for (int i = 0; i < BODIES_BLOCK; i += ROWS) {
      add_pairs(&bodies, first + i, from, to, 1, partial, sums + i);
    }
  }
  for (int axis = 0; axis < 3; axis++) {
    real *out = partial->per_axis[axis];
    for (int i = 0; i < BODIES_BLOCK; i++) out[first + i] += sum_of(sums[i][axis]);
  }
}

static void gather(const struct bodies *bodies, int first, int last,
                   const struct partial_sums *partials, int threads) {
  for (int axis = 0; axis < 3; axis++) {
    lanes *out = bodies->fields[AX + axis];
    for (long vector = first / LANES; vector * LANES < last; vector++) {
      lanes sum = {0};
      for (int thread = 0; thread < threads; thread++) {
        sum += ((const lanes *)partials[thread].per_axis[axis])[vector];
      }
      out[vector] = RESULT_SCALE * sum;
    }
  }
}

static int64_t peak(int64_t rounds) {
  volatile real opaque = (real)0.5;
  lanes half = (lanes){0} + opaque, chains[FMA_CHAINS];
  for (int chain = 0; chain < FMA_CHAINS; chain++) chains[chain] = half * opaque + (real)chain;
  for (int64_t round = 0; round < rounds; round++) {
    for (int chain = 0; chain < FMA_CHAINS; chain++) chains[chain] = chains[chain] * half + half;
  }
  for (int chain = 0; chain < FMA_CHAINS; chain++) {
    volatile lanes kept = chains[chain];
    (void)kept;
  }
  return rounds * FMA_CHAINS * LANES * 2;
}

const struct kernels NAME = {forces, pairs, gather, peak};
