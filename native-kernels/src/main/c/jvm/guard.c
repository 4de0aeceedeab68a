/*
 * The launcher preloads this library into Shakedown's own JVM. A JVM that cannot start, or that
 * fails later, exits with 1, which would blame the host. This library turns every exit whose status
 * Shakedown did not choose into status 4 and one line of explanation. JvmGuard.java is the Java
 * side.
 *
 * It works inside the JVM, and not as its parent, so that the JVM keeps the launcher's pid.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "jvm/cause.h"

enum { STATUS_OWN_ERROR = 4, NOT_CHOSEN = -1, JNI_VERSION_8 = 0x00010008 };

/* The java program defines this symbol. A wrapper script does not. */
extern char JLI_Launch __attribute__((weak));

static pid_t guarded_pid;
static volatile sig_atomic_t chosen_status = NOT_CHOSEN;
static bool started;

/* Until Shakedown has started, the JVM prints into a pipe, and the real streams are kept aside. */
static int held_output = -1, real_output = -1, real_errors = -1;

static void hold_output(void) {
  /* The java program may execute itself again, and then finds the streams already set aside. */
  const char *saved = getenv("SHAKEDOWN_JVM_STREAMS");
  if (saved == NULL || sscanf(saved, "%d %d", &real_output, &real_errors) != 2) {
    real_output = fcntl(STDOUT_FILENO, F_DUPFD, 3);
    real_errors = fcntl(STDERR_FILENO, F_DUPFD, 3);
  }
  int ends[2];
  if (real_output < 0 || real_errors < 0 || pipe2(ends, O_NONBLOCK | O_CLOEXEC) < 0) return;
  char numbers[32];
  snprintf(numbers, sizeof numbers, "%d %d", real_output, real_errors);
  setenv("SHAKEDOWN_JVM_STREAMS", numbers, 1);
  held_output = ends[0];
  dup2(ends[1], STDOUT_FILENO);
  dup2(ends[1], STDERR_FILENO);
  close(ends[1]);
}

/* Gives the streams back, and returns what was printed meanwhile. */
static char *release_output(void) {
  static char text[1 << 16];
  ssize_t length = 0;
  if (held_output >= 0) {
    dup2(real_output, STDOUT_FILENO);
    dup2(real_errors, STDERR_FILENO);
    length = read(held_output, text, sizeof text - 1);
    close(held_output);
    close(real_output);
    close(real_errors);
    held_output = -1;
  }
  text[length < 0 ? 0 : length] = '\0';
  return text;
}

static _Noreturn void end_process(int status) {
  for (;;) syscall(SYS_exit_group, status);
}

static _Noreturn void fail(const char *how) {
  static bool failing;
  if (chosen_status != NOT_CHOSEN) end_process(chosen_status);
  /* If another thread is already failing, this one waits for it to end the process. */
  while (__atomic_test_and_set(&failing, __ATOMIC_SEQ_CST)) pause();
  cause_print(started ? "stopped" : "could not start", release_output(), how);
  end_process(STATUS_OWN_ERROR);
}

static void check_status(int status) {
  /* The JVM exits with these statuses on a signal that the command has not trapped. */
  bool interrupted = status == 128 + SIGHUP || status == 128 + SIGINT || status == 128 + SIGTERM;
  if (getpid() != guarded_pid || status == chosen_status || interrupted) return;
  char how[64];
  snprintf(how, sizeof how, "it exited with status %d", status);
  fail(how);
}

static void at_exit(int status, void *unused) {
  (void)unused;
  if (!started) fflush(NULL);
  check_status(status);
}

/* The JVM calls this where it skips the exit handlers. */
void _exit(int status) {
  check_status(status);
  end_process(status);
}

static void at_abort(int number) {
  (void)number;
  fail(
      "it ran out of memory or crashed; for its own report, set "
      "SHAKEDOWN_JAVA_OPTIONS=-XX:-SuppressFatalErrorMessage");
}

__attribute__((constructor)) static void guard(void) {
  const char *launcher = getenv("SHAKEDOWN_JVM_PID");
  if (&JLI_Launch == NULL || launcher == NULL || atoi(launcher) != getpid()) return;
  guarded_pid = getpid();
  hold_output();
  on_exit(at_exit, NULL);
  signal(SIGABRT, at_abort);
}

static void restore_variable(const char *name, const char *saved_as) {
  const char *users_value = getenv(saved_as);
  if (users_value == NULL) {
    unsetenv(name);
  } else {
    setenv(name, users_value, 1);
  }
  unsetenv(saved_as);
}

/* The JVM calls this when Shakedown's first line of Java loads the library. */
int JNI_OnLoad(void *jvm, void *reserved) {
  (void)jvm;
  (void)reserved;
  started = true;
  fflush(NULL);
  fputs(release_output(), stderr);
  /* No child may inherit what the launcher set for this JVM alone. */
  restore_variable("LD_PRELOAD", "SHAKEDOWN_USERS_PRELOAD");
  restore_variable("_JAVA_SR_SIGNUM", "SHAKEDOWN_USERS_SR_SIGNUM");
  unsetenv("SHAKEDOWN_JVM_PID");
  unsetenv("SHAKEDOWN_JVM_STREAMS");
  return JNI_VERSION_8;
}

void Java_dev_shakedown_cli_exit_JvmGuard_choose(void *environment, void *class, int status) {
  (void)environment;
  (void)class;
  chosen_status = status;
}
