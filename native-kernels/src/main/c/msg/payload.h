/* A message is its sequence number, then a pattern in which every word depends on that number. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MIN_PAYLOAD_BYTES = sizeof(uint64_t), MAX_PAYLOAD_PROBLEM_LENGTH = 128 };

/* Room for a message, in whole words. NULL if memory ran out. */
uint64_t *payload_allocate(size_t bytes);

void payload_fill(uint64_t *words, size_t bytes, uint64_t sequence);

/* False if this is not that message, whole; the complaint then says how it differs. */
bool payload_check(const uint64_t *words, size_t bytes, uint64_t sequence, char *problem);
