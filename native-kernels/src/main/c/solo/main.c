/*
 * shakedown-solo task=nbody bodies=N precision=P method=M isa=I threads=N [pin=off] window=NS
 * shakedown-solo task=pingpong|stream peer=PROGRAM transport=T bytes=N rate=N window=NS
 *
 * This program runs a benchmark's native loop as JMH would, with the same checks, so that the
 * reproducer in a bundle needs no Java. It measures nothing.
 */
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/announce.h"
#include "common/clock.h"
#include "common/options.h"
#include "msg/api.h"
#include "nbody/api.h"

enum { CHECKED_BODIES = 64, STREAM_WINDOW = 8 };

static void check(struct simulation *simulation) {
  double error = nbody_error(simulation, CHECKED_BODIES);
  if (error > nbody_tolerance(simulation)) {
    announce_fault("wrong", "accelerations differ from the FP64 reference by %.1e", error);
  }
}

static void simulate(char **options, int64_t until) {
  int bodies = (int)option_number(options, "bodies", 256);
  int threads = (int)option_number(options, "threads", 1);
  const char *isa = option_text(options, "isa", "best");
  bool fp64 = strcmp(option_text(options, "precision", ""), "fp64") == 0;
  bool symmetric = strcmp(option_text(options, "method", ""), "symmetric") == 0;
  bool pinned = strcmp(option_text(options, "pin", ""), "off") != 0;
  struct simulation *simulation = nbody_create(bodies, fp64, isa, symmetric, threads, pinned, 1);
  if (simulation == NULL) announce_fault("error", "cannot set up: %s", strerror(errno));
  check(simulation);
  while (clock_now() < until) {
    nbody_step(simulation);
    announce_heartbeat();
  }
  check(simulation);
}

static pid_t start_peer(char **options, const char *address, int window) {
  char *arguments[6] = {(char *)option_text(options, "peer", "shakedown-peer")};
  pid_t peer;
  if (asprintf(&arguments[1], "transport=%s", option_text(options, "transport", "")) < 0 ||
      asprintf(&arguments[2], "bytes=%s", option_text(options, "bytes", "8")) < 0 ||
      asprintf(&arguments[3], "address=%s", address) < 0 ||
      asprintf(&arguments[4], "window=%d", window) < 0 ||
      (errno = posix_spawn(&peer, arguments[0], NULL, NULL, arguments, environ)) != 0) {
    announce_fault("error", "cannot start the peer: %s", strerror(errno));
  }
  return peer;
}

static void exchange(char **options, int64_t until, int window) {
  struct loop *loop = msg_create((int)option_number(options, "bytes", 8));
  if (loop == NULL) announce_fault("error", "out of memory");
  if (msg_listen(loop, option_text(options, "transport", "")) != 0) {
    announce_fault("failed", "%s", msg_fault(loop));
  }
  pid_t peer = start_peer(options, msg_address(loop), window);
  int failed = msg_accept(loop);
  int status;
  msg_pace(loop, (int)option_number(options, "rate", 0));
  while (failed == 0 && clock_now() < until) {
    failed = window == 0 ? msg_pingpong(loop, 1) : msg_stream(loop, window);
    announce_heartbeat();
  }
  if (failed != 0) fprintf(stderr, "%s\n", msg_fault(loop));
  msg_free(loop);
  if (waitpid(peer, &status, 0) < 0) announce_fault("error", "waitpid: %s", strerror(errno));
  if (WIFSIGNALED(status)) exit(128 + WTERMSIG(status));
  if (failed != 0 || status != 0) exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
  (void)argc;
  const char *task = option_text(argv, "task", "");
  int64_t until = clock_now() + option_number(argv, "window", SECOND);
  if (strcmp(task, "nbody") == 0) {
    simulate(argv, until);
  } else {
    exchange(argv, until, strcmp(task, "stream") == 0 ? STREAM_WINDOW : 0);
  }
  announce_done();
  return EXIT_SUCCESS;
}
