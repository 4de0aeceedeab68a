/* One message's buffer, fresh from malloc, between guard zones, and perhaps in strided pieces. */
#pragma once

#include "mpi/job.h"
#include "mpi/pattern.h"

struct message_buffer {
  struct message_id message_id;
  size_t bytes;
  size_t piece_bytes; /* 0 if it is contiguous; else a divisor of bytes, up to MAX_PIECE_LENGTH */
  /* What MPI is given: */
  unsigned char *start;
  int count;
  MPI_Datatype type;
};

/* The first three fields must be set. An outgoing buffer gets its pattern. */
void message_buffer_open(struct message_buffer *buffer, bool outgoing);

/* Checks its guards and the gaps between its pieces, then every byte; and frees it. */
void message_buffer_close(struct message_buffer *buffer);
