/*
 * shakedown-scan address=127.x.y.z base=PORT ports=N retry=NS hold=NS patience=NS
 *                [strategy=scan|port0|unix] [stays=1]
 *
 * This program models the way that a debugging tool searches for a port. It tries each port from
 * the base upward and holds the first free one. If all are taken, it waits and searches again. The
 * other strategies let the kernel choose a port, or a name for a Unix socket. With stays=1 it keeps
 * the port until it is asked to finish.
 */
#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/announce.h"
#include "common/clock.h"
#include "common/control.h"
#include "common/options.h"

enum { NO_PORT_NEEDED = -1 };

static bool try_bind(int fd, const void *address, socklen_t length) {
  if (bind(fd, (const struct sockaddr *)address, length) == 0) return true;
  if (errno != EADDRINUSE) announce_fault("failed", "bind: %s", strerror(errno));
  return false;
}

/* Returns the port that the socket is now bound to, or 0 if all are taken. */
static int search(int fd, struct sockaddr_in address, int base, int ports) {
  if (address.sin_family == AF_UNIX) {
    return try_bind(fd, &address, sizeof(sa_family_t)) ? NO_PORT_NEEDED : 0;
  }
  for (int port = base; port < base + ports; port++) {
    address.sin_port = htons((uint16_t)port);
    if (!try_bind(fd, &address, sizeof address)) continue;
    if (port == 0 &&
        getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) < 0) {
      announce_fault("failed", "getsockname: %s", strerror(errno));
    }
    return ntohs(address.sin_port);
  }
  return 0;
}

/* Announces a planned wait, so that it is not taken for a hang however long it lasts. */
static void idle_until(int64_t time) {
  announce_idle();
  clock_sleep_until(time);
  announce_heartbeat();
}

int main(int argc, char **argv) {
  (void)argc;
  int base = (int)option_number(argv, "base", 0);
  int ports = (int)option_number(argv, "ports", 0);
  int64_t retry_ns = option_number(argv, "retry", 0);
  int64_t patience_ns = option_number(argv, "patience", 0);
  struct sockaddr_in address = {.sin_family = AF_INET};
  if (inet_pton(AF_INET, option_text(argv, "address", ""), &address.sin_addr) != 1 ||
      ntohl(address.sin_addr.s_addr) >> 24 != IN_LOOPBACKNET) {
    announce_fault("error", "the address must be a loopback one");
  }
  const char *strategy = option_text(argv, "strategy", "scan");
  if (strcmp(strategy, "port0") == 0) {
    base = 0;
    ports = 1;
  }
  if (strcmp(strategy, "unix") == 0) address.sin_family = AF_UNIX;
  int fd = socket(address.sin_family, SOCK_STREAM, 0);
  if (fd < 0) announce_fault("failed", "socket: %s", strerror(errno));

  struct window window;
  if (control_await_go(&window)) {
    announce_phase("search");
    int64_t began = clock_now();
    int port = search(fd, address, base, ports);
    for (int64_t waited_ns = 0; port == 0 && waited_ns < patience_ns && !control_finishing();) {
      waited_ns = waited_ns + retry_ns < patience_ns ? waited_ns + retry_ns : patience_ns;
      idle_until(began + waited_ns);
      port = search(fd, address, base, ports);
    }
    int64_t ended = clock_now();
    announce_value("wait", ended - began);
    announce_value("held_from", ended);
    announce_value("port", port);
    if (port != 0) {
      if (listen(fd, 1) < 0) announce_fault("failed", "listen: %s", strerror(errno));
      announce_phase("hold");
      if (option_number(argv, "stays", 0) != 0) {
        control_hold();
      } else {
        idle_until(ended + option_number(argv, "hold", 0));
      }
      announce_value("held_until", clock_now());
    }
  }
  if (close(fd) < 0) announce_fault("failed", "close: %s", strerror(errno));
  announce_done();
  return EXIT_SUCCESS;
}
