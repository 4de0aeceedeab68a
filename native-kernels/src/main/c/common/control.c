/* Polls and reads standard input for the harness's commands. */
#include "common/control.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "common/announce.h"
#include "common/clock.h"

bool control_finishing(void) {
  return control_finishing_within(0);
}

bool control_finishing_within(int64_t timeout_ns) {
  struct pollfd input = {.fd = STDIN_FILENO};
  /* With no events requested, poll reports only a hang-up. */
  return poll(&input, 1, (int)(timeout_ns / MILLISECOND)) > 0;
}

void control_hold(void) {
  announce_idle();
  while (getchar() != EOF) continue;
}

bool control_await_go(struct window *window) {
  char line[64];
  announce_idle();
  if (fgets(line, sizeof line, stdin) == NULL) return false;
  if (sscanf(line, "go %" SCNd64 " %" SCNd64, &window->start, &window->end) != 2) {
    announce_fault("error", "expected a go line on standard input");
  }
  clock_sleep_until(window->start);
  return true;
}
