/* Starts the program that frees a command from MPS, so that a signal to it can wedge nothing. */
#pragma once

#include <sys/types.h>

/* Returns the program's pid, or 0. It exits with 0 or 1 if a signal is now safe. */
pid_t mps_release_start(const char *program, pid_t command);
