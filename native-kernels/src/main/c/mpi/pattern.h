/* The bytes of a message follow from its ends and its number, so the receiver can check each. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct message_id {
  int from, to;
  int64_t number;
};

extern uint64_t pattern_seed;

void pattern_fill(void *message, size_t bytes, struct message_id message_id);

/* Returns only if every byte is right. */
void pattern_check(const void *message, size_t bytes, struct message_id message_id);

/* Ends the trial as wrong, with the message's name in front of the complaint. */
_Noreturn void pattern_fail(struct message_id message_id, size_t bytes, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
