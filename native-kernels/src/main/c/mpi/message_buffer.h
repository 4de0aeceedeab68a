/*
 * Allocates and checks the buffer of one message. Each buffer is fresh from malloc, lies between
 * two guard zones, and may hold the message in strided pieces.
 */
#pragma once

#include "mpi/job.h"
#include "mpi/pattern.h"

struct message_buffer {
  struct message_id message_id;
  size_t bytes;
  /*
   * It is 0 for a contiguous message. Otherwise it divides bytes, and is at most MAX_PIECE_BYTES.
   */
  size_t piece_bytes;
  /* These three are passed to MPI. */
  unsigned char *start;
  int count;
  MPI_Datatype type;
};

/* Allocates the buffer, and fills an outgoing one. The caller sets the first three fields. */
void message_buffer_open(struct message_buffer *buffer, bool outgoing);

/* Checks the guard zones, the gaps between pieces and every message byte, then frees the buffer. */
void message_buffer_close(struct message_buffer *buffer);
