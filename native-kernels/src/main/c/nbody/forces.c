/* Softened gravity over all pairs. Compiled once for each precision and instruction set. */
#include "nbody/kernels.h"
#include "nbody/lanes.h"

enum {
  VECTORS = 2, /* of targets: enough to hide latency, few enough to stay in 16 registers */
  TILE = 256,  /* sources summed apart, which keeps rounding error nearly flat as N grows */
  CHAINS = 12, /* independent multiply-adds: at least latency times pipes on current CPUs */
};

_Static_assert(BODIES_BLOCK % (VECTORS * LANES) == 0, "the padding must cover a whole pass");

/* Adds the pull of sources [from, to) to the sums of the targets that begin at `first`. */
static inline void add_tile(const struct bodies *bodies, int first, int from, int to,
                            lanes sums[3][VECTORS]) {
  const real *x = bodies->fields[X], *y = bodies->fields[Y], *z = bodies->fields[Z];
  const real *mass = bodies->fields[MASS];
  const lanes *tx = (const lanes *)(x + first), *ty = (const lanes *)(y + first),
              *tz = (const lanes *)(z + first);
  lanes ax[VECTORS] = {{0}}, ay[VECTORS] = {{0}}, az[VECTORS] = {{0}};
  for (int source = from; source < to; source++) {
    for (int v = 0; v < VECTORS; v++) {
      lanes dx = x[source] - tx[v], dy = y[source] - ty[v], dz = z[source] - tz[v];
      lanes r2 = (real)(SOFTENING * SOFTENING) + dx * dx + dy * dy + dz * dz;
      lanes strength = pull(mass[source], r2);
      ax[v] += strength * dx;
      ay[v] += strength * dy;
      az[v] += strength * dz;
    }
  }
  for (int v = 0; v < VECTORS; v++) {
    sums[0][v] += ax[v];
    sums[1][v] += ay[v];
    sums[2][v] += az[v];
  }
}

static void forces(const struct bodies *bodies, int first, int last) {
  for (; first < last; first += VECTORS * LANES) {
    lanes sums[3][VECTORS] = {{{0}}};
    for (int from = 0; from < bodies->count; from += TILE) {
      int to = from + TILE < bodies->count ? from + TILE : bodies->count;
      add_tile(bodies, first, from, to, sums);
    }
    for (int axis = 0; axis < 3; axis++) {
      lanes *out = (lanes *)((real *)bodies->fields[AX + axis] + first);
      for (int v = 0; v < VECTORS; v++) out[v] = PULL_SCALE * sums[axis][v];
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
