/* Lays a message out between guard zones, and checks that MPI wrote nowhere else. */
#include "mpi/message_buffer.h"

#include <stdlib.h>
#include <string.h>

#include "mpi/stride.h"

enum { GAP = STRIDE_GAP_BYTES, UNTOUCHED = 0xA5 };

/* Under a heap checker the guard zones are empty, so that an overrun reaches the checker's own. */
static size_t guard_bytes(void) {
  static int64_t bytes = -1;
  return (size_t)(bytes < 0 ? bytes = job_option("guard") : bytes);
}

static size_t extent_bytes(const struct message_buffer *buffer) {
  return buffer->bytes +
         (buffer->piece_bytes == 0 ? 0 : (buffer->bytes / buffer->piece_bytes - 1) * GAP);
}

static void require_untouched(const struct message_buffer *buffer, long from, size_t length) {
  for (long offset = from; offset < from + (long)length; offset++) {
    if (buffer->start[offset] != UNTOUCHED) {
      pattern_fail(buffer->message_id, buffer->bytes,
                   "overran its buffer at offset %ld: expected %d, found %d", offset, UNTOUCHED,
                   buffer->start[offset]);
    }
  }
}

void message_buffer_open(struct message_buffer *buffer, bool outgoing) {
  size_t size = extent_bytes(buffer) + 2 * guard_bytes();
  size_t piece = buffer->piece_bytes;
  buffer->start = (unsigned char *)memset(job_allocate(size), UNTOUCHED, size) + guard_bytes();
  buffer->count = piece == 0 ? (int)buffer->bytes : 1;
  buffer->type = MPI_BYTE;
  if (outgoing) pattern_fill(buffer->start, buffer->bytes, buffer->message_id);
  if (piece == 0) return;
  for (size_t i = buffer->bytes / piece - 1; outgoing && i > 0; i--) {
    unsigned char *place = buffer->start + i * (piece + GAP);
    memmove(place, buffer->start + i * piece, piece);
    memset(place - GAP, UNTOUCHED, GAP);
  }
  buffer->type = stride_open((int)(buffer->bytes / piece), (int)piece, &buffer->count);
}

void message_buffer_close(struct message_buffer *buffer) {
  size_t piece = buffer->piece_bytes;
  require_untouched(buffer, -(long)guard_bytes(), guard_bytes());
  require_untouched(buffer, (long)extent_bytes(buffer), guard_bytes());
  if (piece != 0) {
    stride_close(&buffer->type, buffer->count);
    for (size_t i = 1; i < buffer->bytes / piece; i++) {
      require_untouched(buffer, (long)(i * (piece + GAP) - GAP), GAP);
      memmove(buffer->start + i * piece, buffer->start + i * (piece + GAP), piece);
    }
  }
  pattern_check(buffer->start, buffer->bytes, buffer->message_id);
  free(buffer->start - guard_bytes());
}
