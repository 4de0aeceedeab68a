/*
 * Counts nanoseconds in the buckets of a three-digit HdrHistogram, so that Java can add the counts
 * unchanged.
 */
#pragma once

#include <stdint.h>

enum {
  HISTOGRAM_HALF_RANGE = 1024,
  HISTOGRAM_BUCKETS = 38 * HISTOGRAM_HALF_RANGE, /* They reach 2^47 ns, which is 39 hours. */
};

struct histogram {
  int64_t counts[HISTOGRAM_BUCKETS];
};

static inline void histogram_record(struct histogram *histogram, int64_t nanos) {
  uint64_t value = nanos < 0 ? 0 : (uint64_t)nanos;
  int shift = 53 - __builtin_clzll(value | (2 * HISTOGRAM_HALF_RANGE - 1));
  int bucket = shift * HISTOGRAM_HALF_RANGE + (int)(value >> shift);
  histogram->counts[bucket < HISTOGRAM_BUCKETS ? bucket : HISTOGRAM_BUCKETS - 1]++;
}

/* Returns the lowest value that falls in a bucket. */
static inline int64_t histogram_value(int bucket) {
  int shift = bucket < 2 * HISTOGRAM_HALF_RANGE ? 0 : bucket / HISTOGRAM_HALF_RANGE - 1;
  return (int64_t)(bucket - shift * HISTOGRAM_HALF_RANGE) << shift;
}
