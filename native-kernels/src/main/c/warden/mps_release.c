/* Runs "shakedown-mps release PID" in a session of its own. */
#include "warden/mps_release.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

pid_t mps_release_start(const char *program, pid_t command) {
  char pid[16];
  sprintf(pid, "%d", command);
  pid_t helper = fork();
  if (helper != 0) return helper < 0 ? 0 : helper;

  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  setsid();
  int null_fd = open("/dev/null", O_RDWR); /* A keeper's own streams lead to the JVM. */
  for (int fd = 0; fd < 3; fd++) {
    if (dup2(null_fd, fd) < 0) _exit(127);
  }
  execl(program, program, "release", pid, (char *)NULL);
  _exit(127);
}
