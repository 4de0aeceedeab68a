#include "nbody/kernels.h"

#include <string.h>

/* The Makefile compiles forces.c once for each of these. */
extern const struct kernels kernels_portable_fp32, kernels_portable_fp64;
extern const struct kernels kernels_avx2_fp32, kernels_avx2_fp64;

const struct kernels *kernels_select(const char *isa, bool fp64) {
  bool best = strcmp(isa, "best") == 0;
#if defined(__x86_64__)
  bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  if (has_avx2 && (best || strcmp(isa, "avx2") == 0)) {
    return fp64 ? &kernels_avx2_fp64 : &kernels_avx2_fp32;
  }
#endif
  if (best || strcmp(isa, "portable") == 0) {
    return fp64 ? &kernels_portable_fp64 : &kernels_portable_fp32;
  }
  return NULL;
}
