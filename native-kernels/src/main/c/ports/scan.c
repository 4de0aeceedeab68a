/*
 * shakedown-scan address=127.x.y.z base=PORT ports=N retry=NS hold=NS patience=NS
 *
 * A model of a debugging tool's documented search for a port: try each port from the base upward,
 * hold the first that is free, and wait and search again when all are taken.
 */
#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/announce.h"
#include "common/clock.h"
#include "common/control.h"
#include "common/options.h"

/* Returns the port that the socket is now bound to, or 0 if all are taken. */
static int search(int fd, struct sockaddr_in address, int base, int ports) {
  for (int port = base; port < base + ports; port++) {
    address.sin_port = htons((uint16_t)port);
    if (bind(fd, (struct sockaddr *)&address, sizeof address) == 0) return port;
    if (errno != EADDRINUSE) announce_fault("failed", "bind: %s", strerror(errno));
  }
  return 0;
}

/* However long it is, a planned wait is no hang. */
static void rest_until(int64_t time) {
  announce_idle();
  clock_sleep_until(time);
  announce_beat();
}

int main(int argc, char **argv) {
  (void)argc;
  int base = (int)option_number(argv, "base", 0), ports = (int)option_number(argv, "ports", 0);
  int64_t retry = option_number(argv, "retry", 0), patience = option_number(argv, "patience", 0);
  struct sockaddr_in address = {.sin_family = AF_INET};
  if (inet_pton(AF_INET, option_text(argv, "address", ""), &address.sin_addr) != 1 ||
      ntohl(address.sin_addr.s_addr) >> 24 != IN_LOOPBACKNET) {
    announce_fault("error", "the address must be a loopback one");
  }
  int fd = socket(AF_INET, SOCK_STREAM, 0);
  if (fd < 0) announce_fault("failed", "socket: %s", strerror(errno));

  struct window window;
  if (control_await_go(&window)) {
    announce_phase("search");
    int64_t began = clock_now();
    int port = search(fd, address, base, ports);
    for (int64_t waited = 0; port == 0 && waited < patience && !control_finishing();) {
      waited = waited + retry < patience ? waited + retry : patience;
      rest_until(began + waited);
      port = search(fd, address, base, ports);
    }
    int64_t ended = clock_now();
    announce_value("wait", ended - began);
    announce_value("port", port);
    if (port != 0) {
      if (listen(fd, 1) < 0) announce_fault("failed", "listen: %s", strerror(errno));
      announce_phase("hold");
      rest_until(ended + option_number(argv, "hold", 0));
      announce_value("held_from", ended);
      announce_value("held_until", clock_now());
    }
  }
  if (close(fd) < 0) announce_fault("failed", "close: %s", strerror(errno));
  announce_done();
  return EXIT_SUCCESS;
}
