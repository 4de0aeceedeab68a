/*
 * misbehave STEP...
 *
 * This program goes wrong on request, one step after another.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/announce.h"
#include "common/clock.h"
#include "common/control.h"
#include "common/options.h"

static _Noreturn void hang(void) {
  for (;;) pause();
}

static void work(int64_t millis) {
  for (int64_t end = clock_now() + millis * MILLISECOND; clock_now() < end;) {
    clock_sleep_until(clock_now() + 5 * MILLISECOND);
    announce_heartbeat();
  }
}

static void burn(int64_t millis) {
  while (clock() < millis * (CLOCKS_PER_SEC / 1000)) continue;
}

/*
 * Leaves a daemon behind, which has forked twice, has its own session and no streams, and ignores
 * TERM.
 */
static void daemonize(const char *behaviour) {
  int ready[2];
  if (pipe(ready) < 0) abort();
  if (fork() != 0) {
    pid_t daemon;
    if (read(ready[0], &daemon, sizeof daemon) != sizeof daemon) abort();
    announce_value("daemon", daemon);
    return;
  }
  setsid();
  pid_t middle = getpid();
  if (fork() != 0) _exit(0);
  while (getppid() == middle) usleep(100);
  signal(SIGTERM, SIG_IGN);
  for (int fd = 0; fd < 3; fd++) close(fd);
  if (write(ready[1], &(pid_t){getpid()}, sizeof(pid_t)) < 0) abort();
  if (strcmp(behaviour, "crashes") == 0) raise(SIGSEGV);
  if (strcmp(behaviour, "stays") == 0) hang();
  usleep(50 * 1000);
  _exit(0);
}

/* Takes connections as an MPS daemon does, and never answers. */
static void listen_as_mps(const char *folder) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  int control = socket(AF_UNIX, SOCK_SEQPACKET, 0);
  snprintf(address.sun_path, sizeof address.sun_path, "%s/control", folder);
  if (bind(control, (struct sockaddr *)&address, sizeof address) < 0 || listen(control, 8) < 0) {
    abort();
  }
}

static void on_term(int number) {
  (void)number;
  static const char words[] = "cleaned up after TERM\n";
  _exit(write(STDERR_FILENO, words, sizeof words - 1) < 0 ? 1 : 143);
}

static void run_step(char *step) {
  const char *value;
  if ((value = option_value(step, "phase"))) {
    announce_phase(value);
  } else if ((value = option_value(step, "work"))) {
    work(atoll(value));
  } else if ((value = option_value(step, "burn"))) {
    burn(atoll(value));
  } else if ((value = option_value(step, "touch"))) {
    volatile char *memory = malloc((size_t)atoll(value));
    for (int64_t at = 0; at < atoll(value); at += 4096) memory[at] = 1;
  } else if ((value = option_value(step, "fault"))) {
    announce_fault(value, "planted");
  } else if ((value = option_value(step, "say"))) {
    puts(value);
    fflush(stdout);
  } else if ((value = option_value(step, "raise"))) {
    raise(atoi(value));
  } else if ((value = option_value(step, "exit"))) {
    exit(atoi(value));
  } else if ((value = option_value(step, "daemon"))) {
    daemonize(value);
  } else if ((value = option_value(step, "ignore"))) {
    signal(atoi(value), SIG_IGN);
  } else if ((value = option_value(step, "trace"))) {
    /* Until its tracer lets go, a killed process cannot be reaped, like one stuck in a driver. */
    if (ptrace(PTRACE_SEIZE, atoi(value), 0, PTRACE_O_TRACEEXIT) < 0) {
      announce_fault("error", "ptrace");
    }
  } else if ((value = option_value(step, "mute-mps"))) {
    listen_as_mps(value);
  } else if (strcmp(step, "handle-term") == 0) {
    signal(SIGTERM, on_term);
  } else if (strcmp(step, "hold") == 0) {
    control_hold();
  } else if (strcmp(step, "hang") == 0) {
    hang();
  } else {
    announce_fault("error", "unknown step %s", step);
  }
}

int main(int argc, char **argv) {
  prctl(PR_SET_DUMPABLE, 0); /* This prevents core files. */
  for (int i = 1; i < argc; i++) run_step(argv[i]);
  announce_done();
  return EXIT_SUCCESS;
}
