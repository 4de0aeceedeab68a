/*
 * Emulates, on any CPU, the two AVX-512 instructions that the kernels name. The compiler splits the
 * rest of the wide arithmetic itself. Each estimate is nearly as far off as Intel allows, which is
 * 2^-14.
 */
#pragma once

#define ROUGH_ROOTS(values)                                      \
  __extension__({                                                \
    lanes roots = values;                                        \
    for (int lane = 0; lane < LANES; lane++) {                   \
      double error = (lane % 2 == 0 ? 0.99 : -0.99) / (1 << 14); \
      roots[lane] = (real)((1 + error) / sqrt(roots[lane]));     \
    }                                                            \
    roots;                                                       \
  })

#define _mm512_rsqrt14_ps ROUGH_ROOTS
#define _mm512_rsqrt14_pd ROUGH_ROOTS
