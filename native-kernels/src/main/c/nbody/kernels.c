/* Picks the build of the force kernels that was asked for, if this CPU can run it. */
#include "nbody/kernels.h"

#include <string.h>

/* The Makefile compiles forces.c once for each of these. */
extern const struct kernels kernels_portable_fp32, kernels_portable_fp64;
extern const struct kernels kernels_avx2_fp32, kernels_avx2_fp64;
extern const struct kernels kernels_avx512_fp32, kernels_avx512_fp64;

static bool allows(const char *wanted, const char *isa) {
  return strcmp(wanted, "best") == 0 || strcmp(wanted, isa) == 0;
}

const struct kernels *kernels_select(const char *isa, bool fp64) {
#if defined(__x86_64__)
  if (allows(isa, "avx512") && __builtin_cpu_supports("avx512f")) {
    return fp64 ? &kernels_avx512_fp64 : &kernels_avx512_fp32;
  }
  if (allows(isa, "avx2") && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return fp64 ? &kernels_avx2_fp64 : &kernels_avx2_fp32;
  }
#endif
  if (allows(isa, "portable")) return fp64 ? &kernels_portable_fp64 : &kernels_portable_fp32;
  return NULL;
}
