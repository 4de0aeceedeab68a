/* Adds up the kernel's table of TCP sockets, by state and by port. */
#include "network/socket_counts.h"

#include <netinet/tcp.h>

#include "network/table.h"

struct socket_counts socket_counts;

static enum socket_kind kind_of(int state) {
  switch (state) {
    case TCP_ESTABLISHED:
      return ESTABLISHED;
    case TCP_LISTEN:
      return LISTEN;
    case TCP_TIME_WAIT:
      return TIME_WAIT;
    case TCP_CLOSE_WAIT:
      return CLOSE_WAIT;
    default:
      return OTHER;
  }
}

static void count_socket(const struct tcp_socket *socket) {
  enum socket_kind kind = kind_of(socket->state);
  struct port port = {socket->inode != 0 ? PORT_OPEN : PORT_CLOSING, socket->inode, socket->user};
  if (kind == LISTEN) port.state = PORT_LISTENING;
  if (kind == TIME_WAIT) port.state = PORT_TIME_WAIT;
  socket_counts.sockets[socket->ipv6][kind]++;
  if (port.state > socket_counts.ports[socket->port].state) {
    socket_counts.ports[socket->port] = port;
  }
}

bool count_sockets(void) {
  static bool counted_before, listened_at_first[PORT_COUNT];
  memset(&socket_counts, 0, sizeof socket_counts);
  socket_counts.range = file_port_range();
  if (socket_counts.range.count == 0 || !tcp_table_visit(count_socket)) return false;
  for (int port = 1, run = 0; port < PORT_COUNT; port++) {
    bool listens = socket_counts.ports[port].state == PORT_LISTENING;
    if (!counted_before) listened_at_first[port] = listens;
    socket_counts.in_use += socket_counts.ports[port].state != PORT_FREE && is_ephemeral_port(port);
    socket_counts.time_wait_only +=
        socket_counts.ports[port].state == PORT_TIME_WAIT && is_ephemeral_port(port);
    socket_counts.listening += listens;
    run = listens && !listened_at_first[port] ? run + 1 : 0;
    if (run > socket_counts.longest_run) {
      socket_counts.longest_run = run;
      socket_counts.longest_run_start = port - run + 1;
    }
  }
  counted_before = true;
  return true;
}
