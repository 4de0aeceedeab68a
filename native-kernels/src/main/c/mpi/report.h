/*
 * How a rank tells Shakedown what it is doing: by announcements on standard output, which every
 * launcher carries home from every host. Roster.java reads them.
 */
#pragma once

#include <stdint.h>

enum { NO_PEER = -1, ANY_PEER = -2 };

/* The main thread writes this as it goes, at a few stores a message. The reporter reads it. */
extern volatile struct activity {
  const char *call; /* NULL in Shakedown's own code */
  int peer;
  const volatile int
      *peers; /* of several requests, in place of peer; NOBODY for each that is done */
  int peer_count;
  int64_t messages;   /* received */
  int64_t other_work; /* any other work that is complete */
} activity;

/* Starts the reporter's thread, and introduces the rank if its launcher has numbered it. */
void report_start(int ranks);

/* After MPI_Init, so that the library has installed its own crash handler, which stays in force. */
void report_initialized(int rank);

void report_phase(const char *phase);

/* Announces "value NAME.RANK TEXT". */
void report_value(const char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));

_Noreturn void report_fault(const char *outcome, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Reports a fault of this rank in particular, so that the harness names its host. */
_Noreturn void report_rank_fault(const char *outcome, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
