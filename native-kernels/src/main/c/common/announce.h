/*
 * Prints the status lines by which a program tells the harness what it is doing.
 * StatusLineParser.java reads them.
 */
#pragma once

#include <stdint.h>

#include "common/histogram.h"

#define ANNOUNCE_PREFIX "@shakedown "

void announce_phase(const char *name);

/*
 * Call this when a piece of work is complete, and never from a timer. It prints at most one line
 * every 20 ms.
 */
void announce_heartbeat(void);

/* Says that the program now waits for the harness, so its silence is not a hang. */
void announce_idle(void);

/* Names the library call that the program is about to make. The next status line ends the call. */
void announce_call(const char *name);

void announce_text(const char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));
void announce_sample(const char *format, ...) __attribute__((format(printf, 1, 2)));
void announce_value(const char *name, int64_t value);
void announce_latency(const char *name, const struct histogram *histogram);

/* Prints the last line of a program that succeeded. Exit status 0 without it is a failure. */
void announce_done(void);

/*
 * Reports a fault and exits. The outcome is "wrong", "failed", "exhausted" or "error". Fields may
 * follow it, as in "failed;call=cuInit;code=3".
 */
_Noreturn void announce_fault(const char *outcome, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
