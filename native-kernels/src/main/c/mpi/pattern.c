/* Generates the bytes of each message, and works out how a wrong message differs. */
#include "mpi/pattern.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "common/random.h"
#include "mpi/report.h"

/*
 * A wrong message may be another one whole. The check tries numbers up to MAX_NUMBER_SHIFT away, if
 * the message is long enough to identify.
 */
enum { MAX_NUMBER_SHIFT = 1024, MIN_IDENTIFIABLE_BYTES = 4 };

uint64_t pattern_seed;

static uint64_t first_word(struct message_id message_id) {
  uint64_t state = pattern_seed ^ ((uint64_t)message_id.from << 32 | (uint32_t)message_id.to);
  state = random_next(&state) + (uint64_t)message_id.number;
  return random_next(&state);
}

void pattern_fill(void *message, size_t bytes, struct message_id message_id) {
  unsigned char *at = message;
  uint64_t word = first_word(message_id);
  for (size_t i = 0; i < bytes / 8; i++, word += GOLDEN_GAMMA) memcpy(at + 8 * i, &word, 8);
  memcpy(at + bytes / 8 * 8, &word, bytes % 8);
}

static bool matches(const unsigned char *message, size_t bytes, struct message_id message_id) {
  uint64_t word = first_word(message_id);
  uint64_t differences = 0, found;
  for (size_t i = 0; i < bytes / 8; i++, word += GOLDEN_GAMMA) {
    memcpy(&found, message + 8 * i, 8);
    differences |= found ^ word;
  }
  return differences == 0 && memcmp(message + bytes / 8 * 8, &word, bytes % 8) == 0;
}

void pattern_check(const void *message, size_t bytes, struct message_id message_id) {
  const unsigned char *found = message;
  if (matches(found, bytes, message_id)) return;
  for (int64_t shift = -MAX_NUMBER_SHIFT;
       shift <= MAX_NUMBER_SHIFT && bytes >= MIN_IDENTIFIABLE_BYTES; shift++) {
    struct message_id other = {message_id.from, message_id.to, message_id.number + shift};
    if (shift != 0 && matches(found, bytes < 8 ? bytes : 8, other) &&
        matches(found, bytes, other)) {
      pattern_fail(message_id, bytes, "%s: message %" PRId64 " is in its place",
                   shift > 0 ? "is lost or overtaken" : "is missing, or another is repeated",
                   other.number);
    }
  }
  for (size_t offset = 0; offset < bytes; offset++) {
    uint64_t word = first_word(message_id) + offset / 8 * GOLDEN_GAMMA;
    int expected = ((unsigned char *)&word)[offset % 8];
    if (found[offset] != expected) {
      pattern_fail(message_id, bytes, "is corrupt at offset %zu: expected %d, found %d", offset,
                   expected, found[offset]);
    }
  }
  pattern_fail(message_id, bytes, "was still changing after it had been received");
}

void pattern_fail(struct message_id message_id, size_t bytes, const char *format, ...) {
  char problem[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(problem, sizeof problem, format, arguments);
  va_end(arguments);
  if (message_id.to == ANY_PEER) {
    report_fault("wrong", "broadcast %" PRId64 ", of %zu bytes, %s", message_id.number, bytes,
                 problem);
  }
  char heading[64];
  snprintf(heading, sizeof heading, "wrong;ranks=%d,%d", message_id.from, message_id.to);
  report_fault(heading, "message %" PRId64 " from rank %d to rank %d, of %zu bytes, %s",
               message_id.number, message_id.from, message_id.to, bytes, problem);
}
