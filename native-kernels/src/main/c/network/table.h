/* The TCP sockets of this process's network. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct tcp_socket {
  bool ipv6;
  int state; /* such as TCP_TIME_WAIT */
  uint16_t port;
  uint32_t user;
  uint32_t inode; /* 0 if no process has it open */
};

/* False if the kernel shows no table. */
bool tcp_table_visit(void (*visit)(const struct tcp_socket *));

/* Whether the number of sockets has changed since the last call. It costs far less than a visit. */
bool tcp_table_changed(void);
