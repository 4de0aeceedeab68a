/*
 * Writes a note for each process that dies of a fault signal, in the folder that SHAKEDOWN_CRASHES
 * names. CrashDump.java reads the notes. Without that variable, nothing is installed or written.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

/*
 * This handler is installed at start-up. It records the stack, and the process still dies of the
 * signal.
 */
void crash_handler(int signal, siginfo_t *details, void *context);

/* Notes that a child of this process died of a fault signal. The pid is 0 if it is not known. */
void crash_note_child(pid_t child, int signal);

/* Setting this keeps the handler from being installed, if it has not been yet. */
extern bool crash_handler_unwanted;

#pragma GCC visibility pop
