/* The vector type and the inverse cube for one build of forces.c, chosen by BITS and WITH_AVX2. */
#pragma once

#include <math.h>

#if BITS == 64
typedef double real;
#define real_sqrt sqrt
#else
typedef float real;
#define real_sqrt sqrtf
#endif

#ifdef WITH_AVX2
#include <immintrin.h>
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

typedef real lanes __attribute__((vector_size(VECTOR_BYTES), may_alias));
enum { LANES = VECTOR_BYTES / sizeof(real) };

/* pull() gives mass / r^3 divided by PULL_SCALE, which the caller applies once to the sum. */
#if defined(WITH_AVX2) && BITS == 32

#define PULL_SCALE 1.5f

/* With y a 12-bit estimate of 1/r, 1.5 y^3 (5/3 - r^2 y^2) is 1/r^3 to about 21 bits. */
static inline lanes pull(lanes mass, lanes r2) {
  lanes y = _mm256_rsqrt_ps(r2), y2 = y * y;
  return (mass * y * y2) * (5.0f / 3 - r2 * y2);
}

#else

#define PULL_SCALE ((real)1)

static inline lanes pull(lanes mass, lanes r2) {
  lanes r;
  for (int lane = 0; lane < LANES; lane++) r[lane] = real_sqrt(r2[lane]);
  return mass / (r2 * r);
}

#endif
