/* Defines which signals mean a crash. TERM, KILL and PIPE do not, since they may be intended. */
#pragma once

#include <signal.h>
#include <stdbool.h>

static inline bool signal_is_fault(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
         signal == SIGABRT || signal == SIGSYS || signal == SIGTRAP;
}
