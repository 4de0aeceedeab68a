/*
 * wide bodies=N fp64=0|1 symmetric=0|1
 *
 * This program prints the error of the AVX-512 kernel, built for a CPU without AVX-512.
 */
#include <stdio.h>
#include <stdlib.h>

#include "common/options.h"
#include "nbody/api.h"
#include "nbody/kernels.h"

extern const struct kernels wide_fp32, wide_fp64;

const struct kernels *kernels_select(const char *isa, bool fp64) {
  (void)isa;
  return fp64 ? &wide_fp64 : &wide_fp32;
}

int main(int argc, char **argv) {
  (void)argc;
  int bodies = (int)option_number(argv, "bodies", 0);
  int fp64 = (int)option_number(argv, "fp64", 0);
  struct simulation *simulation =
      nbody_create(bodies, fp64, "wide", (int)option_number(argv, "symmetric", 0), 3, false, 1);
  printf("%g\n", nbody_error(simulation, bodies));
  nbody_free(simulation);
  return EXIT_SUCCESS;
}
