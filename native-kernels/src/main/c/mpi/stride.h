/*
 * Datatypes for bytes that lie in equal pieces, a gap apart. A rank makes only so many: MPICH over
 * UCX may never free a part of each, which would fill the memory of a long soak.
 */
#pragma once

#include "mpi/job.h"

enum { STRIDE_GAP_BYTES = 3, MAX_PIECE_BYTES = 200 };

/*
 * Gives the type and the count for two pieces or more. Every other type at first, and ever fewer
 * later, is a vector of its own; the rest repeat a type that is kept.
 */
MPI_Datatype stride_open(int pieces, int piece, int *count);

void stride_close(MPI_Datatype *type, int count);

/* Frees the types that were kept. */
void stride_free_cache(void);
