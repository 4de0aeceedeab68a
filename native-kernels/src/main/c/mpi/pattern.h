/*
 * Fills and checks messages. A message's bytes follow from its sender, its receiver and its number,
 * so the receiver can check every byte.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct message_id {
  int from, to;
  int64_t number;
};

extern uint64_t pattern_seed;

void pattern_fill(void *message, size_t bytes, struct message_id message_id);

/* Ends the trial as wrong unless every byte is right. */
void pattern_check(const void *message, size_t bytes, struct message_id message_id);

/* Ends the trial as wrong. The report names the message, and then gives the formatted text. */
_Noreturn void pattern_fail(struct message_id message_id, size_t bytes, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
