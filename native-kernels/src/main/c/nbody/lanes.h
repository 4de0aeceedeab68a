/* Defines the vector type and the inverse cube for the build that BITS and WIDTH choose. */
#pragma once

#include <math.h>

#if WIDTH > 128
#include <immintrin.h>
#endif

#if BITS == 64
typedef double real;
#define real_sqrt sqrt
#else
typedef float real;
#define real_sqrt sqrtf
#endif

typedef real lanes __attribute__((vector_size(WIDTH / 8), may_alias));
enum { LANES = WIDTH / BITS };

static inline real sum_of(lanes values) {
  real sum = 0;
  for (int lane = 0; lane < LANES; lane++) sum += values[lane];
  return sum;
}

/*
 * over_r_cubed() returns mass / r^3 divided by RESULT_SCALE. The caller applies that scale once, to
 * the sum.
 */
#if WIDTH > 128 && BITS == 32

#define RESULT_SCALE 1.5f

#if WIDTH == 512
#define estimate_root _mm512_rsqrt14_ps
#else
#define estimate_root _mm256_rsqrt_ps
#endif

/* If y estimates 1/r to 12 bits or more, 1.5 y^3 (5/3 - r^2 y^2) is 1/r^3 to about 21 bits. */
static inline lanes over_r_cubed(lanes mass, lanes r2) {
  lanes y = estimate_root(r2), y2 = y * y;
  return (mass * y * y2) * (5.0f / 3 - r2 * y2);
}

#elif WIDTH == 512

#define RESULT_SCALE 1.0

/* 1/r^3 is y^3 (1 - e)^(-3/2), where e is under 2^-13. So four terms of the series give 50 bits. */
static inline lanes over_r_cubed(lanes mass, lanes r2) {
  lanes y = _mm512_rsqrt14_pd(r2), y2 = y * y, e = 1 - r2 * y2;
  return (mass * y * y2) * (1 + e * (3.0 / 2 + e * (15.0 / 8 + e * (35.0 / 16))));
}

#else

#define RESULT_SCALE ((real)1)

static inline lanes over_r_cubed(lanes mass, lanes r2) {
  lanes r;
  for (int lane = 0; lane < LANES; lane++) r[lane] = real_sqrt(r2[lane]);
  return mass / (r2 * r);
}

#endif
