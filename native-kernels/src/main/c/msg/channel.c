/* Opens a channel over one of the three transports, and moves bytes through it. */
#include "msg/channel.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

union address {
  struct sockaddr any;
  struct sockaddr_in tcp;
  struct sockaddr_un local;
};

static const char *open_socket(struct channel *channel, const char *transport) {
  static const char *const names[] = {"shm", "unix", "tcp"};
  *channel = (struct channel){.socket = -1};
  while (strcmp(transport, names[channel->transport]) != 0) {
    if (channel->transport++ == TRANSPORT_TCP) {
      errno = EPROTONOSUPPORT;
      return "transport";
    }
  }
  int family = channel->transport == TRANSPORT_TCP ? AF_INET : AF_UNIX;
  channel->socket = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  return channel->socket < 0 ? "socket" : NULL;
}

/*
 * The text is a loopback port or an abstract socket name, so a killed trial leaves no file. If it
 * is empty, the kernel chooses the address.
 */
static socklen_t resolve(const struct channel *channel, const char *text, union address *address) {
  memset(address, 0, sizeof *address);
  if (channel->transport == TRANSPORT_TCP) {
    address->tcp.sin_family = AF_INET;
    address->tcp.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address->tcp.sin_port = htons((uint16_t)atoi(text));
    return sizeof address->tcp;
  }
  size_t length = strnlen(text, MAX_CHANNEL_ADDRESS_LENGTH);
  address->local.sun_family = AF_UNIX;
  memcpy(address->local.sun_path + 1, text, length);
  return (socklen_t)(sizeof(sa_family_t) + (length == 0 ? 0 : 1 + length));
}

static const char *disable_nagle(const struct channel *channel) {
  int on = 1;
  int result = setsockopt(channel->socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return result < 0 ? "setsockopt" : NULL;
}

const char *channel_listen(struct channel *channel, const char *transport, char *text) {
  union address address;
  const char *failed_call = open_socket(channel, transport);
  if (failed_call != NULL) return failed_call;
  socklen_t length = resolve(channel, "", &address);
  if (bind(channel->socket, &address.any, length) < 0) return "bind";
  if (listen(channel->socket, 1) < 0) return "listen";
  length = sizeof address;
  if (getsockname(channel->socket, &address.any, &length) < 0) return "getsockname";
  if (channel->transport == TRANSPORT_TCP) {
    snprintf(text, MAX_CHANNEL_ADDRESS_LENGTH, "%d", ntohs(address.tcp.sin_port));
  } else {
    snprintf(text, MAX_CHANNEL_ADDRESS_LENGTH, "%.16s", address.local.sun_path + 1);
  }
  return NULL;
}

const char *channel_accept(struct channel *channel) {
  int connection = accept4(channel->socket, NULL, NULL, SOCK_CLOEXEC);
  if (connection < 0) return "accept";
  close(channel->socket);
  channel->socket = connection;
  if (channel->transport == TRANSPORT_TCP) return disable_nagle(channel);

  /* Abstract names have no permissions, so this refuses a peer that belongs to another user. */
  struct ucred peer;
  socklen_t length = sizeof peer;
  if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &length) < 0) return "getsockopt";
  if (peer.uid != geteuid()) {
    errno = EACCES;
    return "accept";
  }
  return channel->transport == TRANSPORT_SHM ? ring_join(&channel->ring, connection) : NULL;
}

const char *channel_connect(struct channel *channel, const char *transport, const char *text) {
  union address address;
  const char *failed_call = open_socket(channel, transport);
  if (failed_call != NULL) return failed_call;
  socklen_t length = resolve(channel, text, &address);
  if (connect(channel->socket, &address.any, length) < 0) return "connect";
  if (channel->transport == TRANSPORT_TCP) return disable_nagle(channel);
  return channel->transport == TRANSPORT_SHM ? ring_offer(&channel->ring, channel->socket) : NULL;
}

const char *channel_send(struct channel *channel, const void *bytes, size_t length) {
  if (channel->transport == TRANSPORT_SHM) return ring_send(&channel->ring, bytes, length);
  for (size_t done = 0; done < length;) {
    ssize_t count = send(channel->socket, (const char *)bytes + done, length - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return "send";
    if (count > 0) done += (size_t)count;
  }
  return NULL;
}

const char *channel_receive(struct channel *channel, void *bytes, size_t length) {
  if (channel->transport == TRANSPORT_SHM) return ring_receive(&channel->ring, bytes, length);
  for (size_t done = 0; done < length;) {
    ssize_t count = recv(channel->socket, (char *)bytes + done, length - done, 0);
    if (count == 0) errno = EPIPE;
    if (count <= 0 && errno != EINTR) return "recv";
    if (count > 0) done += (size_t)count;
  }
  return NULL;
}

void channel_close(struct channel *channel) {
  ring_leave(&channel->ring);
  if (channel->socket >= 0) close(channel->socket);
  channel->socket = -1;
}

const char *channel_outcome(int error) {
  bool ran_out = error == EADDRINUSE || error == EMFILE || error == ENFILE;
  return ran_out ? "exhausted" : "failed";
}
