/* Provides a two-way byte stream between two processes on this host, over shm, unix or tcp. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "msg/ring.h"

enum { MAX_CHANNEL_ADDRESS_LENGTH = 32 };

enum transport { TRANSPORT_SHM, TRANSPORT_UNIX, TRANSPORT_TCP };

struct channel {
  enum transport transport;
  int socket; /* It is first the listening socket, and later the connection. */
  struct ring_end ring;
};

/*
 * Each of these returns NULL, or the name of the call that failed, with errno set. When the other
 * process has gone, errno is EPIPE or ECONNRESET.
 */
const char *channel_listen(struct channel *channel, const char *transport, char *address);
const char *channel_accept(struct channel *channel);
const char *channel_connect(struct channel *channel, const char *transport, const char *address);
const char *channel_send(struct channel *channel, const void *bytes, size_t length);
const char *channel_receive(struct channel *channel, void *bytes, size_t length);

void channel_close(struct channel *channel);

/* Returns the outcome of a trial in which one of those calls set this errno. */
const char *channel_outcome(int error);
