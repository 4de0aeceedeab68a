/* Stores a child's output, and sends it to the JVM with a note of how much was left out. */
#include "warden/transcript.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "warden/wire.h"

static size_t smaller(uint64_t a, uint64_t b) {
  return (size_t)(a < b ? a : b);
}

void transcript_add(struct transcript *transcript, const char *bytes, size_t length) {
  while (length > 0) {
    size_t count;
    if (transcript->length < TRANSCRIPT_HEAD_BYTES) {
      count = smaller(length, TRANSCRIPT_HEAD_BYTES - transcript->length);
      memcpy(transcript->head + transcript->length, bytes, count);
    } else {
      size_t at = (transcript->length - TRANSCRIPT_HEAD_BYTES) % TRANSCRIPT_TAIL_BYTES;
      count = smaller(length, TRANSCRIPT_TAIL_BYTES - at);
      memcpy(transcript->tail + at, bytes, count);
    }
    transcript->length += count;
    bytes += count;
    length -= count;
  }
}

static void send_bytes(uint32_t id, const char *bytes, size_t length) {
  for (size_t at = 0; at < length; at += MAX_EVENT_TEXT_BYTES) {
    event_send_text((struct event){.kind = EVENT_OUTPUT, .id = id}, bytes + at, length - at);
  }
}

void transcript_send(const struct transcript *transcript, uint32_t id) {
  size_t head = smaller(transcript->length, TRANSCRIPT_HEAD_BYTES);
  uint64_t rest = transcript->length - head;
  send_bytes(id, transcript->head, head);
  if (rest <= TRANSCRIPT_TAIL_BYTES) {
    send_bytes(id, transcript->tail, rest);
    return;
  }
  char note[64];
  snprintf(note, sizeof note, "\n[%" PRIu64 " bytes left out]\n", rest - TRANSCRIPT_TAIL_BYTES);
  send_bytes(id, note, strlen(note));
  size_t oldest = rest % TRANSCRIPT_TAIL_BYTES;
  send_bytes(id, transcript->tail + oldest, TRANSCRIPT_TAIL_BYTES - oldest);
  send_bytes(id, transcript->tail, oldest);
}
