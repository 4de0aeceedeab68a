/* Implements the shared-memory transport, with one writer and one reader per ring and no locks. */
#include "msg/ring.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/clock.h"

/* This must be longer than a wake-up takes, or two sides that slept once would keep sleeping. */
#define SPIN_TIME (100 * MICROSECOND)

enum {
  RING_BYTES = 256 * 1024,
  MAX_PIECE_BYTES = 16 * 1024, /* With a long message in pieces, both sides copy at once. */
  CACHE_LINE_PAIR = 128,       /* Some CPUs fetch two cache lines together. */
};

struct shared_rings {
  struct {
    alignas(CACHE_LINE_PAIR) _Atomic uint64_t sent;
    alignas(CACHE_LINE_PAIR) _Atomic uint64_t received;
    alignas(CACHE_LINE_PAIR) atomic_bool asleep;
    alignas(CACHE_LINE_PAIR) char outgoing[RING_BYTES];
  } sides[2];
};

static const char *map(struct ring_end *end, int memory, int socket, int side) {
  void *shared =
      mmap(NULL, sizeof *end->shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, memory, 0);
  if (shared == MAP_FAILED) return "mmap";
  *end = (struct ring_end){.shared = shared, .side = side, .wake_socket = socket};
  return NULL;
}

/* Sends the descriptor, or receives one if it is negative. */
static const char *pass_descriptor(int socket, int *fd) {
  alignas(struct cmsghdr) char space[CMSG_SPACE(sizeof *fd)] = {0};
  struct iovec byte = {&(char){0}, 1};
  struct msghdr message = {
      .msg_iov = &byte, .msg_iovlen = 1, .msg_control = space, .msg_controllen = sizeof space};
  struct cmsghdr *rights = (struct cmsghdr *)space;
  if (*fd >= 0) {
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof *fd);
    memcpy(CMSG_DATA(rights), fd, sizeof *fd);
    return sendmsg(socket, &message, MSG_NOSIGNAL) < 0 ? "sendmsg" : NULL;
  }
  if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC) < 0) return "recvmsg";
  if (rights->cmsg_type != SCM_RIGHTS) {
    errno = (message.msg_flags & MSG_CTRUNC) != 0 ? EMFILE : EPIPE;
    return "recvmsg";
  }
  memcpy(fd, CMSG_DATA(rights), sizeof *fd);
  return NULL;
}

const char *ring_offer(struct ring_end *end, int socket) {
  int memory = (int)syscall(SYS_memfd_create, "shakedown-ring", 0);
  if (memory < 0) return "memfd_create";
  const char *failed_call = ftruncate(memory, sizeof *end->shared) < 0 ? "ftruncate" : NULL;
  if (failed_call == NULL) failed_call = map(end, memory, socket, 0);
  if (failed_call == NULL) failed_call = pass_descriptor(socket, &memory);
  close(memory);
  return failed_call;
}

const char *ring_join(struct ring_end *end, int socket) {
  int memory = -1;
  const char *failed_call = pass_descriptor(socket, &memory);
  if (failed_call != NULL) return failed_call;
  failed_call = map(end, memory, socket, 1);
  close(memory);
  return failed_call;
}

/* Waits until the other side's counter is no longer `seen`. Returns false if that side has gone. */
static bool await_change(struct ring_end *end, _Atomic uint64_t *counter, uint64_t seen) {
  atomic_bool *asleep = &end->shared->sides[end->side].asleep;
  int64_t sleep_from = 0;
  for (unsigned spins = 1; atomic_load_explicit(counter, memory_order_acquire) == seen; spins++) {
    cpu_relax();
    if (spins % 64 != 0) continue;
    int64_t now = clock_now();
    if (sleep_from == 0) sleep_from = now + SPIN_TIME;
    if (now < sleep_from) continue;

    /* Both sides store and then load in sequential order, so no wake-up is missed. */
    char wake_bytes[64];
    atomic_store(asleep, true);
    ssize_t count =
        atomic_load(counter) == seen ? recv(end->wake_socket, wake_bytes, sizeof wake_bytes, 0) : 1;
    atomic_store(asleep, false);
    if (count == 0) errno = EPIPE;
    if (count <= 0 && errno != EINTR) return atomic_load(counter) != seen;
  }
  return true;
}

static void publish(struct ring_end *end, _Atomic uint64_t *counter, uint64_t value) {
  atomic_bool *asleep = &end->shared->sides[1 - end->side].asleep;
  atomic_store(counter, value);
  if (atomic_load(asleep) && atomic_exchange(asleep, false)) {
    /* If the other side has gone, this side's next wait finds that out. */
    send(end->wake_socket, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
  }
}

static size_t piece_size(size_t wanted, uint64_t position, uint64_t limit) {
  size_t size = wanted < MAX_PIECE_BYTES ? wanted : MAX_PIECE_BYTES;
  size_t before_wrap = RING_BYTES - position % RING_BYTES;
  if (size > limit - position) size = limit - position;
  return size < before_wrap ? size : before_wrap;
}

const char *ring_send(struct ring_end *end, const char *bytes, size_t length) {
  _Atomic uint64_t *peer_received = &end->shared->sides[1 - end->side].received;
  char *ring = end->shared->sides[end->side].outgoing;
  while (length > 0) {
    if (end->sent == end->send_limit) {
      if (!await_change(end, peer_received, end->sent - RING_BYTES)) return "send";
      end->send_limit = atomic_load(peer_received) + RING_BYTES;
    }
    size_t size = piece_size(length, end->sent, end->send_limit);
    memcpy(ring + end->sent % RING_BYTES, bytes, size);
    end->sent += size;
    publish(end, &end->shared->sides[end->side].sent, end->sent);
    bytes += size;
    length -= size;
  }
  return NULL;
}

const char *ring_receive(struct ring_end *end, char *bytes, size_t length) {
  _Atomic uint64_t *peer_sent = &end->shared->sides[1 - end->side].sent;
  const char *ring = end->shared->sides[1 - end->side].outgoing;
  while (length > 0) {
    if (end->received == end->receive_limit) {
      if (!await_change(end, peer_sent, end->received)) return "recv";
      end->receive_limit = atomic_load(peer_sent);
    }
    size_t size = piece_size(length, end->received, end->receive_limit);
    memcpy(bytes, ring + end->received % RING_BYTES, size);
    end->received += size;
    publish(end, &end->shared->sides[end->side].received, end->received);
    bytes += size;
    length -= size;
  }
  return NULL;
}

void ring_leave(struct ring_end *end) {
  if (end->shared != NULL) munmap(end->shared, sizeof *end->shared);
  end->shared = NULL;
}
