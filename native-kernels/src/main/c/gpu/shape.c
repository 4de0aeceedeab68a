/*
 * Chooses how the work of one step is divided among a GPU's thread blocks. The blocks form a grid.
 * Each column of the grid computes the accelerations of some bodies, its targets. Each row, or
 * split, adds the forces from one span of source bodies, which a block loads one tile at a time.
 */
#include "gpu/shape.h"

#include <stdint.h>
#include <sys/param.h>

/* The slowest multiprocessor, with 64 lanes at 1 GHz, does this many FP32 interactions a second. */
#define MAX_LAUNCH_INTERACTIONS UINT64_C(4000000000)

enum {
  WARP_THREADS = 32,
  /* Each multiprocessor needs this many blocks to keep all its schedulers busy. */
  MIN_BLOCKS = 4,
  /* With this many blocks each, an uneven last wave costs little. */
  AMPLE_BLOCKS = 32,
  /* An FP32 sum over more sources would round past the tolerance. */
  MAX_SPAN = 1 << 18,
  /* With this many tiles in a span, adding up the spans costs little. */
  AMPLE_TILES = 8,
};

/*
 * A small system gets narrow blocks and short spans, since its targets alone would not fill a GPU.
 */
struct shape shape_for(unsigned bodies, unsigned targets, unsigned multiprocessors) {
  for (unsigned threads = SHAPE_MOST_THREADS;; threads /= 2) {
    unsigned columns = howmany(bodies, threads * targets);
    unsigned tiles = howmany(bodies, threads);
    unsigned min_splits = howmany(MIN_BLOCKS * multiprocessors, columns);
    unsigned ample_splits = howmany(AMPLE_BLOCKS * multiprocessors, columns);
    if (tiles < min_splits && threads > WARP_THREADS) continue;
    unsigned tiles_per_span =
        MAX(1, tiles / MAX(min_splits, MIN(ample_splits, tiles / AMPLE_TILES)));
    tiles_per_span = MIN(tiles_per_span, MAX_SPAN / threads);
    return (struct shape){.threads = threads,
                          .columns = columns,
                          .splits = howmany(tiles, tiles_per_span),
                          .span = tiles_per_span * threads,
                          .sources = tiles * threads,
                          .padded = columns * threads * targets};
  }
}

/* A multiprocessor gets whole blocks, so that none is left idle while others finish a launch. */
unsigned shape_columns_under_watchdog(const struct shape *shape, unsigned targets,
                                      unsigned multiprocessors, unsigned slowness) {
  uint64_t block_cost = (uint64_t)shape->threads * targets * shape->span * slowness;
  uint64_t blocks = MAX(1, MAX_LAUNCH_INTERACTIONS / block_cost) * multiprocessors;
  return (unsigned)MAX(1, MIN(shape->columns, blocks / shape->splits));
}
