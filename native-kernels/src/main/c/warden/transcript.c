#include "warden/transcript.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "warden/wire.h"

static size_t least(uint64_t a, uint64_t b) {
  return (size_t)(a < b ? a : b);
}

void transcript_add(struct transcript *transcript, const char *bytes, size_t length) {
  while (length > 0) {
    size_t count;
    if (transcript->length < TRANSCRIPT_HEAD) {
      count = least(length, TRANSCRIPT_HEAD - transcript->length);
      memcpy(transcript->head + transcript->length, bytes, count);
    } else {
      size_t at = (transcript->length - TRANSCRIPT_HEAD) % TRANSCRIPT_TAIL;
      count = least(length, TRANSCRIPT_TAIL - at);
      memcpy(transcript->tail + at, bytes, count);
    }
    transcript->length += count;
    bytes += count;
    length -= count;
  }
}

static void send_bytes(uint32_t id, const char *bytes, size_t length) {
  for (size_t at = 0; at < length; at += EVENT_TEXT_MAX) {
    event_send_text((struct event){.kind = EVENT_OUTPUT, .id = id}, bytes + at, length - at);
  }
}

void transcript_send(const struct transcript *transcript, uint32_t id) {
  size_t head = least(transcript->length, TRANSCRIPT_HEAD);
  uint64_t rest = transcript->length - head;
  send_bytes(id, transcript->head, head);
  if (rest <= TRANSCRIPT_TAIL) {
    send_bytes(id, transcript->tail, rest);
    return;
  }
  char note[64];
  snprintf(note, sizeof note, "\n[%" PRIu64 " bytes left out]\n", rest - TRANSCRIPT_TAIL);
  send_bytes(id, note, strlen(note));
  size_t oldest = rest % TRANSCRIPT_TAIL;
  send_bytes(id, transcript->tail + oldest, TRANSCRIPT_TAIL - oldest);
  send_bytes(id, transcript->tail, oldest);
}
