/*
 * Notes a crash when the parent learns of it. That covers the children in which the handler cannot
 * run: a static program, one with a handler of its own, and one that has overflowed its stack.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "crash/next.h"
#include "crash/note.h"

/* Only glibc has these other names for its functions. Its pclose is the same as its fclose. */
pid_t __waitpid(pid_t, int *, int) __attribute__((weak));
int __libc_system(const char *) __attribute__((weak));

static pid_t call_wait4(pid_t pid, int *status, int options, struct rusage *usage) {
  return (pid_t)syscall(SYS_wait4, pid, status, options, usage);
}

static int call_waitid(idtype_t kind, id_t id, siginfo_t *details, int options) {
  return (int)syscall(SYS_waitid, kind, id, details, options, NULL);
}

DEFINE_NEXT(waitpid, __waitpid)
DEFINE_NEXT(wait4, call_wait4)
DEFINE_NEXT(waitid, call_waitid)
DEFINE_NEXT(system, __libc_system)
DEFINE_NEXT(pclose, fclose)

static void note_child(pid_t child, int signal) {
  int error = errno;
  crash_note_child(child, signal);
  errno = error;
}

static void note_status(pid_t child, int status) {
  if (WIFSIGNALED(status)) note_child(child, WTERMSIG(status));
}

pid_t waitpid(pid_t pid, int *status, int options) {
  int own_status;
  if (status == NULL) status = &own_status;
  pid_t child = next_waitpid()(pid, status, options);
  if (child > 0) note_status(child, *status);
  return child;
}

pid_t wait(int *status) {
  return waitpid(-1, status, 0);
}

pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage) {
  int own_status;
  if (status == NULL) status = &own_status;
  pid_t child = next_wait4()(pid, status, options, usage);
  if (child > 0) note_status(child, *status);
  return child;
}

pid_t wait3(int *status, int options, struct rusage *usage) {
  return wait4(-1, status, options, usage);
}

int waitid(idtype_t kind, id_t id, siginfo_t *details, int options) {
  siginfo_t own_details;
  if (details == NULL) details = &own_details;
  int result = next_waitid()(kind, id, details, options);
  if (result == 0 && (details->si_code == CLD_KILLED || details->si_code == CLD_DUMPED)) {
    note_child(details->si_pid, details->si_status);
  }
  return result;
}

/* These two wait inside the C library, where the functions above do not reach. */
int system(const char *command) {
  int status = next_system()(command);
  if (command != NULL && status != -1) note_status(0, status);
  return status;
}

int pclose(FILE *stream) {
  int status = next_pclose()(stream);
  if (status != -1) note_status(0, status);
  return status;
}
