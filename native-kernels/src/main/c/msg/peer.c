/*
 * shakedown-peer transport=NAME address=TEXT bytes=N [window=N]
 *
 * This program is the answering end of a message loop; api.c is the measuring end. It checks and
 * echoes each message. With a window, it instead answers that many messages with their arrival
 * times.
 */
#include <stdio.h>

#include "common/announce.h"
#include "common/clock.h"
#include "common/options.h"
#include "msg/channel.h"
#include "msg/payload.h"

static struct channel channel;

static void require_ok(const char *failed_call) {
  if (failed_call == NULL) return;
  if (errno == EPIPE || errno == ECONNRESET) { /* The measuring end has finished. */
    announce_done();
    exit(EXIT_SUCCESS);
  }
  announce_fault(channel_outcome(errno), "%s: %s", failed_call, strerror(errno));
}

int main(int argc, char **argv) {
  (void)argc;
  size_t bytes = (size_t)option_number(argv, "bytes", MIN_PAYLOAD_BYTES);
  size_t window = (size_t)option_number(argv, "window", 0);
  if (bytes < MIN_PAYLOAD_BYTES) {
    announce_fault("error", "a message needs %d bytes", MIN_PAYLOAD_BYTES);
  }
  uint64_t *message = payload_allocate(bytes);
  int64_t *arrivals = calloc(window + 1, sizeof *arrivals);
  if (message == NULL || arrivals == NULL) announce_fault("error", "out of memory");

  require_ok(channel_connect(&channel, option_text(argv, "transport", ""),
                             option_text(argv, "address", "")));
  announce_phase("exchange");
  announce_idle(); /* The measuring end reports the progress of both. */

  for (uint64_t sequence = 0;; sequence++) {
    char problem[MAX_PAYLOAD_PROBLEM_LENGTH];
    require_ok(channel_receive(&channel, message, bytes));
    if (window == 0) {
      /* The echo goes out before the check, which keeps the check out of the measured time. */
      require_ok(channel_send(&channel, message, bytes));
    } else {
      arrivals[sequence % window] = clock_now();
    }
    if (!payload_check(message, bytes, sequence, problem)) {
      announce_fault("wrong", "%s", problem);
    }
    if (window > 0 && sequence % window == window - 1) {
      require_ok(channel_send(&channel, arrivals, window * sizeof *arrivals));
    }
  }
}
