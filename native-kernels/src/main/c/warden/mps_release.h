/*
 * Starts the program that detaches a client from MPS, so that a signal to the client cannot hang
 * the MPS server.
 */
#pragma once

#include <sys/types.h>

/*
 * Returns the program's pid, or 0 on failure. The program exits with 0 or 1 if a signal is now
 * safe.
 */
pid_t mps_release_start(const char *program, pid_t command);
