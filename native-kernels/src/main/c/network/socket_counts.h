/* Counts the TCP sockets and ports of this process's network. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/files.h"

enum { PORT_COUNT = 65536 };
enum socket_kind { ESTABLISHED, LISTEN, TIME_WAIT, CLOSE_WAIT, OTHER, SOCKET_KINDS };

/* A port is described by whichever of its sockets would keep it longest. */
struct port {
  enum { PORT_FREE, PORT_CLOSING, PORT_TIME_WAIT, PORT_OPEN, PORT_LISTENING } state;
  uint32_t inode, user;
};

extern struct socket_counts {
  struct port_range range;
  int in_use, time_wait_only; /* These count ports in that range. */
  int listening;
  /* This is the longest run of consecutive ports that began to listen after the first count. */
  int longest_run, longest_run_start;
  int sockets[2][SOCKET_KINDS]; /* The first row is for IPv4, and the second for IPv6. */
  struct port ports[PORT_COUNT];
} socket_counts;

/* Fills socket_counts. Returns false if the kernel does not show its sockets. */
bool count_sockets(void);

static inline bool is_ephemeral_port(int port) {
  return port >= socket_counts.range.first &&
         port < socket_counts.range.first + socket_counts.range.count;
}
