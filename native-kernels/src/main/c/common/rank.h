/* The number that an MPI launcher gives a process. */
#pragma once

#include <stdlib.h>

/* The most particular first: a launcher's processes inherit those of the Slurm job around it. */
static const char *const rank_variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                             "SLURM_PROCID"};

enum { RANK_VARIABLE_COUNT = sizeof rank_variables / sizeof *rank_variables };

/* -1 if this process has none. */
static inline int rank_from_launcher(void) {
  for (int i = 0; i < RANK_VARIABLE_COUNT; i++) {
    const char *value = getenv(rank_variables[i]);
    if (value != NULL) return atoi(value);
  }
  return -1;
}
