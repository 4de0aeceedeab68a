/* Finds the rank that an MPI launcher has given a process. */
#pragma once

#include <stdlib.h>

/* The most specific variable is first, since a launcher's ranks inherit those of the Slurm job. */
static const char *const rank_variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                             "SLURM_PROCID"};

enum { RANK_VARIABLE_COUNT = sizeof rank_variables / sizeof *rank_variables };

/* Returns -1 if this process has no rank. */
static inline int rank_from_launcher(void) {
  for (int i = 0; i < RANK_VARIABLE_COUNT; i++) {
    const char *value = getenv(rank_variables[i]);
    if (value != NULL) return atoi(value);
  }
  return -1;
}
