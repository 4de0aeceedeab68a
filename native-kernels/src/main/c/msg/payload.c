/* Generates the words of each message from its sequence number, and compares them on arrival. */
#include "msg/payload.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/random.h"

static uint64_t first_word(uint64_t sequence) {
  return random_next(&sequence);
}

uint64_t *payload_allocate(size_t bytes) {
  size_t size = (bytes / 64 + 1) * 64;
  uint64_t *words = aligned_alloc(64, size);
  return words == NULL ? NULL : memset(words, 0, size);
}

void payload_fill(uint64_t *words, size_t bytes, uint64_t sequence) {
  uint64_t word = first_word(sequence);
  words[0] = sequence;
  for (size_t i = 1; i < (bytes + 7) / 8; i++, word += GOLDEN_GAMMA) words[i] = word;
}

bool payload_check(const uint64_t *words, size_t bytes, uint64_t sequence, char *problem) {
  if (words[0] != sequence) {
    snprintf(problem, MAX_PAYLOAD_PROBLEM_LENGTH,
             "a message is lost, repeated or reordered: expected number %" PRIu64 ", got %" PRIu64,
             sequence, words[0]);
    return false;
  }
  uint64_t word = first_word(sequence);
  uint64_t differences = 0;
  for (size_t i = 1; i < bytes / 8; i++, word += GOLDEN_GAMMA) differences |= words[i] ^ word;
  if (differences == 0 && memcmp(words + bytes / 8, &word, bytes % 8) == 0) return true;
  snprintf(problem, MAX_PAYLOAD_PROBLEM_LENGTH, "message %" PRIu64 " is corrupt", sequence);
  return false;
}
