/*
 * Fills and checks messages. A message is its sequence number, followed by a pattern in which every
 * word depends on that number.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MIN_PAYLOAD_BYTES = sizeof(uint64_t), MAX_PAYLOAD_PROBLEM_LENGTH = 128 };

/* Allocates a message's buffer in whole words. Returns NULL if memory ran out. */
uint64_t *payload_allocate(size_t bytes);

void payload_fill(uint64_t *words, size_t bytes, uint64_t sequence);

/* Returns false unless this is that exact message. `problem` then says how it differs. */
bool payload_check(const uint64_t *words, size_t bytes, uint64_t sequence, char *problem);
