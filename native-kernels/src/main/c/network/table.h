/* Reads the kernel's table of the TCP sockets in this process's network. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct tcp_socket {
  bool ipv6;
  int state; /* It is a value such as TCP_TIME_WAIT. */
  uint16_t port;
  uint32_t user;
  uint32_t inode; /* It is 0 if no process has the socket open. */
};

/* Calls `visit` for each socket. Returns false if the kernel does not show the table. */
bool tcp_table_visit(void (*visit)(const struct tcp_socket *));

/*
 * Returns whether the number of sockets has changed since the last call. This is much cheaper than
 * a visit.
 */
bool tcp_table_changed(void);
