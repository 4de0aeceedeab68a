/* What the harness tells a program on standard input. End of input asks it to finish and exit. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A span of the shared clock in which several programs do their work together. */
struct window {
  int64_t start;
  int64_t end;
};

/* Whether the program has been asked to finish. Does not block. */
bool control_finishing(void);

/* The same, but waits up to so many nanoseconds for it. */
bool control_finishing_within(int64_t timeout_ns);

/* Waits, idle, until the program is asked to finish or a signal ends it. */
void control_hold(void);

/* Waits, idle, for "go START END" and then for START. False if asked to finish instead. */
bool control_await_go(struct window *window);
