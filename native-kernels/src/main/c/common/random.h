/* Implements SplitMix64, which gives the same numbers from a seed with any C library. */
#pragma once

#include <stdint.h>

#define GOLDEN_GAMMA UINT64_C(0x9E3779B97F4A7C15)

static inline uint64_t random_next(uint64_t *state) {
  *state += GOLDEN_GAMMA;
  uint64_t z = *state;
  z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
  z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
  return z ^ (z >> 31);
}

/* Returns a uniform number between 0 and 1, both excluded. */
static inline double random_unit(uint64_t *state) {
  return ((double)(random_next(state) >> 12) + 0.5) * 0x1p-52;
}
