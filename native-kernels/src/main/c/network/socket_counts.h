/* One count of the sockets and ports of this process's network. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/files.h"

enum { PORT_COUNT = 65536 };
enum socket_kind { ESTABLISHED, LISTEN, TIME_WAIT, CLOSE_WAIT, OTHER, SOCKET_KINDS };

/* Of the sockets on one port, the one that would keep it longest. */
struct port {
  enum { PORT_FREE, PORT_CLOSING, PORT_TIME_WAIT, PORT_OPEN, PORT_LISTENING } state;
  uint32_t inode, user;
};

extern struct socket_counts {
  struct port_range range;
  int in_use, time_wait_only; /* of that range: all, and those only in TIME_WAIT */
  int listening;
  int longest_run,
      longest_run_start; /* the longest row of ports that listen, and did not at the first count */
  int sockets[2][SOCKET_KINDS]; /* IPv4, then IPv6 */
  struct port ports[PORT_COUNT];
} socket_counts;

/* False if the kernel shows no sockets. */
bool count_sockets(void);

static inline bool is_ephemeral_port(int port) {
  return port >= socket_counts.range.first &&
         port < socket_counts.range.first + socket_counts.range.count;
}
