/*
 * Tells Shakedown what a rank is doing. A rank prints status lines on standard output, which every
 * launcher forwards from every host. RankStates.java reads them.
 */
#pragma once

#include <stdint.h>

enum { NO_PEER = -1, ANY_PEER = -2 };

/* The main thread updates this with a few stores per message, and the reporter thread reads it. */
extern volatile struct activity {
  const char *call; /* It is NULL outside MPI and CUDA calls. */
  int peer;
  /* In a wait for several requests, this replaces peer. A completed request has NO_PEER. */
  const volatile int *peers;
  int peer_count;
  int64_t messages;   /* It counts the messages received. */
  int64_t other_work; /* It counts all other completed work. */
} activity;

/* Starts the reporter thread, and reports the host if the launcher has given this rank a number. */
void report_start(int ranks);

/* Installs the crash handler. Call it after MPI_Init, so that it can chain to the library's own. */
void report_initialized(int rank);

void report_phase(const char *phase);

/* Announces "value NAME.RANK TEXT". */
void report_value(const char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));

_Noreturn void report_fault(const char *outcome, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Reports a fault of this rank in particular, so that the harness names its host. */
_Noreturn void report_rank_fault(const char *outcome, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
