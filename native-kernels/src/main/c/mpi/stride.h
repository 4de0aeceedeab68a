/*
 * Makes MPI datatypes for a message that lies in equal pieces with gaps between them. A rank limits
 * how many types it makes. MPICH over UCX may leak part of each one, which would fill the memory in
 * a long soak test.
 */
#pragma once

#include "mpi/job.h"

enum { STRIDE_GAP_BYTES = 3, MAX_PIECE_BYTES = 200 };

/*
 * Returns the type, and sets the count, for a message of two or more pieces. At first every second
 * message gets a new vector type, and later fewer do. The others repeat a cached type.
 */
MPI_Datatype stride_open(int pieces, int piece, int *count);

void stride_close(MPI_Datatype *type, int count);

void stride_free_cache(void);
