/*
 * Reads the harness's commands from standard input. The end of input asks the program to finish and
 * exit.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A window is a span of the shared clock in which several programs work together. */
struct window {
  int64_t start;
  int64_t end;
};

/* Returns whether the program has been asked to finish. It does not block. */
bool control_finishing(void);

/* Returns the same, but waits up to the timeout for the request. */
bool control_finishing_within(int64_t timeout_ns);

/* Announces that it is idle, and waits until it is asked to finish or a signal ends it. */
void control_hold(void);

/*
 * Announces that it is idle, waits for the line "go START END", and then sleeps until START.
 * Returns false if it is asked to finish instead.
 */
bool control_await_go(struct window *window);
