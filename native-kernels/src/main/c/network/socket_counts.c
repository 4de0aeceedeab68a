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

static void count(const struct tcp_socket *socket) {
  enum socket_kind kind = kind_of(socket->state);
  struct port port = {kind == LISTEN       ? LISTENING
                      : kind == TIME_WAIT  ? WAITING
                      : socket->inode != 0 ? OPEN
                                           : CLOSING,
                      socket->inode, socket->user};
  socket_counts.sockets[socket->ipv6][kind]++;
  if (port.use > socket_counts.ports[socket->port].use) socket_counts.ports[socket->port] = port;
}

bool count_sockets(void) {
  static bool counted_before, listened_at_first[PORTS];
  memset(&socket_counts, 0, sizeof socket_counts);
  socket_counts.range = file_port_range();
  if (socket_counts.range.count == 0 || !table_visit(count)) return false;
  for (int port = 1, row = 0; port < PORTS; port++) {
    bool listens = socket_counts.ports[port].use == LISTENING;
    if (!counted_before) listened_at_first[port] = listens;
    socket_counts.in_use += socket_counts.ports[port].use != FREE && is_ephemeral_port(port);
    socket_counts.waiting += socket_counts.ports[port].use == WAITING && is_ephemeral_port(port);
    socket_counts.listening += listens;
    row = listens && !listened_at_first[port] ? row + 1 : 0;
    if (row > socket_counts.block)
      socket_counts.block = row, socket_counts.block_start = port - row + 1;
  }
  return counted_before = true;
}
