#include "mpi/pattern.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "common/random.h"
#include "mpi/report.h"

/* How far to look for the message that came instead, and the fewest bytes that can tell. */
enum { NEIGHBOURS = 1024, TELLING_BYTES = 4 };

uint64_t pattern_seed;

static uint64_t first_word(struct label label) {
  uint64_t state = pattern_seed ^ ((uint64_t)label.from << 32 | (uint32_t)label.to);
  state = random_next(&state) + (uint64_t)label.number;
  return random_next(&state);
}

void pattern_fill(void *message, size_t bytes, struct label label) {
  unsigned char *at = message;
  uint64_t word = first_word(label);
  for (size_t i = 0; i < bytes / 8; i++, word += GOLDEN_GAMMA) memcpy(at + 8 * i, &word, 8);
  memcpy(at + bytes / 8 * 8, &word, bytes % 8);
}

static bool matches(const unsigned char *message, size_t bytes, struct label label) {
  uint64_t word = first_word(label), differences = 0, found;
  for (size_t i = 0; i < bytes / 8; i++, word += GOLDEN_GAMMA) {
    memcpy(&found, message + 8 * i, 8);
    differences |= found ^ word;
  }
  return differences == 0 && memcmp(message + bytes / 8 * 8, &word, bytes % 8) == 0;
}

void pattern_check(const void *message, size_t bytes, struct label label) {
  const unsigned char *found = message;
  if (matches(found, bytes, label)) return;
  for (int64_t shift = -NEIGHBOURS; shift <= NEIGHBOURS && bytes >= TELLING_BYTES; shift++) {
    struct label other = {label.from, label.to, label.number + shift};
    if (shift != 0 && matches(found, bytes < 8 ? bytes : 8, other) && matches(found, bytes, other))
      pattern_reject(label, bytes, "%s: message %" PRId64 " is in its place",
                     shift > 0 ? "is lost or overtaken" : "is missing, or another is repeated",
                     other.number);
  }
  for (size_t offset = 0; offset < bytes; offset++) {
    uint64_t word = first_word(label) + offset / 8 * GOLDEN_GAMMA;
    int expected = ((unsigned char *)&word)[offset % 8];
    if (found[offset] != expected)
      pattern_reject(label, bytes, "is corrupt at offset %zu: expected %d, found %d", offset,
                     expected, found[offset]);
  }
  pattern_reject(label, bytes, "was still changing after it had been received");
}

void pattern_reject(struct label label, size_t bytes, const char *format, ...) {
  char complaint[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(complaint, sizeof complaint, format, arguments);
  va_end(arguments);
  if (label.to == ANYBODY)
    report_fault("wrong", "broadcast %" PRId64 ", of %zu bytes, %s", label.number, bytes,
                 complaint);
  char heading[64];
  snprintf(heading, sizeof heading, "wrong;ranks=%d,%d", label.from, label.to);
  report_fault(heading, "message %" PRId64 " from rank %d to rank %d, of %zu bytes, %s",
               label.number, label.from, label.to, bytes, complaint);
}
