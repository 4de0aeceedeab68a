/* Softened gravity over all pairs. Compiled once for each precision and instruction set. */
#include "nbody/kernels.h"
#include "nbody/lanes.h"

enum {
  TILE = 4096 / sizeof(lanes), /* vectors of sources: 16 KiB in all, which stays in the L1 cache */
  CHAINS = 12, /* independent multiply-adds: at least latency times pipes on current CPUs */
};

_Static_assert(BODIES_BLOCK % LANES == 0, "the padding must fill the last vector");

/*
 * Adds the pull of source vectors [from, to) on one target. With the target in registers and the
 * sources as memory operands, the loop issues little but arithmetic. Summing each lane of each tile
 * apart also keeps the rounding error nearly flat as N grows.
 */
static inline void add_tile(const struct bodies *bodies, int target, long from, long to,
                            lanes sums[3]) {
  const lanes *x = bodies->fields[X], *y = bodies->fields[Y], *z = bodies->fields[Z];
  const lanes *mass = bodies->fields[MASS];
  real tx = ((const real *)x)[target], ty = ((const real *)y)[target],
       tz = ((const real *)z)[target];
  lanes ax = {0}, ay = {0}, az = {0};
#pragma GCC unroll 2
  for (long source = from; source < to; source++) {
    lanes dx = tx - x[source], dy = ty - y[source], dz = tz - z[source];
    lanes r2 = (real)(SOFTENING * SOFTENING) + dx * dx + dy * dy + dz * dz;
    lanes strength = pull(mass[source], r2);
    ax -= strength * dx;
    ay -= strength * dy;
    az -= strength * dz;
  }
  sums[0] += ax;
  sums[1] += ay;
  sums[2] += az;
}

static void forces(const struct bodies *bodies, int first, int last) {
  long vectors = (bodies->count + LANES - 1) / LANES;
  for (; first < last; first += BODIES_BLOCK) {
    lanes sums[BODIES_BLOCK][3] = {{{0}}};
    for (long from = 0; from < vectors; from += TILE) {
      long to = from + TILE < vectors ? from + TILE : vectors;
      for (int i = 0; i < BODIES_BLOCK; i++) add_tile(bodies, first + i, from, to, sums[i]);
    }
    for (int axis = 0; axis < 3; axis++) {
      real *out = bodies->fields[AX + axis];
      for (int i = 0; i < BODIES_BLOCK; i++) {
        real sum = 0;
        for (int lane = 0; lane < LANES; lane++) sum += sums[i][axis][lane];
        out[first + i] = PULL_SCALE * sum;
      }
    }
  }
}

static int64_t peak(int64_t rounds) {
  volatile real opaque = (real)0.5;
  lanes half = (lanes){0} + opaque, chains[CHAINS];
  for (int chain = 0; chain < CHAINS; chain++) chains[chain] = half * opaque + (real)chain;
  for (int64_t round = 0; round < rounds; round++) {
    for (int chain = 0; chain < CHAINS; chain++) chains[chain] = chains[chain] * half + half;
  }
  for (int chain = 0; chain < CHAINS; chain++) {
    volatile lanes kept = chains[chain];
    (void)kept;
  }
  return rounds * CHAINS * LANES * 2;
}

const struct kernels NAME = {forces, peak};
