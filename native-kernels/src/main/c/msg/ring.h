/*
 * Provides two byte rings in shared memory, one for each direction. A side that has to wait spins
 * briefly and then sleeps on a socket, which also tells it when the other side has died.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct ring_end {
  struct shared_rings *shared;
  int side;
  int wake_socket;
  uint64_t sent, received; /* These count this side's bytes. */
  /* The counts may go this far, as last read from shared memory. */
  uint64_t send_limit, receive_limit;
};

/* Each of these returns NULL, or the name of the call that failed, with errno set. */

/* Creates the memory and passes it over the Unix socket. */
const char *ring_offer(struct ring_end *end, int socket);

/* Maps the memory that the other side offered. */
const char *ring_join(struct ring_end *end, int socket);

const char *ring_send(struct ring_end *end, const char *bytes, size_t length);
const char *ring_receive(struct ring_end *end, char *bytes, size_t length);

void ring_leave(struct ring_end *end);
