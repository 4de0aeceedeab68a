#include "gpu/shape.h"

#include <stdint.h>
#include <sys/param.h>

/* The FP32 interactions that the slowest multiprocessor, of 64 lanes at 1 GHz, does in a second. */
#define MAX_LAUNCH_INTERACTIONS UINT64_C(4000000000)

enum {
  WARP_THREADS = 32,
  MIN_BLOCKS = 4,     /* for each multiprocessor, so that all its schedulers have work */
  AMPLE_BLOCKS = 32,  /* so many that an uneven last round costs little */
  MAX_SPAN = 1 << 18, /* an FP32 sum over more sources would round past the tolerance */
  AMPLE_TILES = 8,    /* in a span, so that adding up the spans costs little */
};

/* Few bodies get narrow blocks and short spans, since their targets alone would fill no card. */
struct shape shape_for(unsigned bodies, unsigned targets, unsigned multiprocessors) {
  for (unsigned threads = SHAPE_MOST_THREADS;; threads /= 2) {
    unsigned columns = howmany(bodies, threads * targets), tiles = howmany(bodies, threads);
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
