/* Reads this rank's addresses, sockets and shared memory from /proc and the socket options. */
#include "mpi/rank_resources.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <linux/sockios.h>
#include <linux/tcp.h>
#include <net/if.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/files.h"

enum { MIN_RETRANSMITS = 2 };

static void list_add(char text[RESOURCE_LIST_BYTES], const char *item) {
  size_t length = strcmp(text, "-") == 0 ? 0 : strlen(text);
  size_t item_length = strlen(item);
  for (const char *at = text; (at = strstr(at, item)) != NULL; at++) {
    if ((at == text || at[-1] == ',') && (at[item_length] == ',' || at[item_length] == '\0')) {
      return;
    }
  }
  if (length + item_length + 2 > RESOURCE_LIST_BYTES) return;
  if (length > 0) text[length++] = ',';
  memcpy(text + length, item, item_length + 1);
}

static void list_add_address(char text[RESOURCE_LIST_BYTES], const void *address) {
  char formatted[INET6_ADDRSTRLEN];
  const struct sockaddr_in *ipv4 = address;
  const struct sockaddr_in6 *ipv6 = address;
  const void *bytes =
      ipv4->sin_family == AF_INET ? (const void *)&ipv4->sin_addr : &ipv6->sin6_addr;
  if (inet_ntop(ipv4->sin_family, bytes, formatted, sizeof formatted) != NULL) {
    list_add(text, formatted);
  }
}

void rank_addresses(char text[RESOURCE_LIST_BYTES]) {
  struct ifaddrs *all;
  strcpy(text, "-");
  if (getifaddrs(&all) < 0) return;
  for (struct ifaddrs *each = all; each != NULL; each = each->ifa_next) {
    if (each->ifa_addr != NULL && !(each->ifa_flags & IFF_LOOPBACK)) {
      list_add_address(text, each->ifa_addr);
    }
  }
  freeifaddrs(all);
}

/* MPI libraries make one such file per rank, so a wildcard for the rank keeps the list short. */
static char *with_wildcard(char *name) {
  static const char *const prefixes[] = {"vader_segment.", "sm_segment.", "mpich_shm_"};
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
    size_t length = strlen(prefixes[i]);
    if (strncmp(name, prefixes[i], length) != 0) continue;
    char *last = strrchr(name + length, name[length - 1]);
    if (last != NULL && last[1] != '\0') strcpy(last + 1, "*");
  }
  return name;
}

void rank_segments(char text[RESOURCE_LIST_BYTES]) {
  char line[1024];
  FILE *maps = fopen("/proc/self/maps", "re");
  strcpy(text, "-");
  while (maps != NULL && fgets(line, sizeof line, maps) != NULL) {
    char *name = strstr(line, " /dev/shm/");
    if (name == NULL) continue;
    name += strlen(" /dev/shm/");
    name[strcspn(name, "\n")] = '\0';
    if (strpbrk(name, " ,/*") == NULL) list_add(text, with_wildcard(name));
  }
  if (maps != NULL) fclose(maps);
}

/* Returns a number that is higher than every open descriptor. */
static int descriptor_bound(void) {
  char status[2048];
  const char *size = strstr(file_read("/proc/self/status", status, sizeof status), "FDSize:");
  return size == NULL ? FD_SETSIZE : atoi(size + strlen("FDSize:"));
}

static bool read_tcp(int socket, struct tcp_info *tcp) {
  memset(tcp, 0, sizeof *tcp);
  return getsockopt(socket, IPPROTO_TCP, TCP_INFO, tcp, &(socklen_t){sizeof *tcp}) == 0;
}

void rank_unanswered_addresses(char text[RESOURCE_LIST_BYTES]) {
  strcpy(text, "-");
  for (int socket = descriptor_bound() - 1; socket >= 0; socket--) {
    struct tcp_info tcp;
    struct sockaddr_in6 peer;
    if (!read_tcp(socket, &tcp) || tcp.tcpi_retransmits < MIN_RETRANSMITS) continue;
    /*
     * Unlike getpeername, this works on a socket that is still connecting. It needs the exact size.
     */
    if (getsockopt(socket, SOL_SOCKET, SO_PEERNAME, &peer, &(socklen_t){sizeof peer}) == 0 ||
        getsockopt(socket, SOL_SOCKET, SO_PEERNAME, &peer,
                   &(socklen_t){sizeof(struct sockaddr_in)}) == 0) {
      list_add_address(text, &peer);
    }
  }
}

int64_t rank_tcp_bytes(void) {
  int64_t total = 0;
  for (int socket = descriptor_bound() - 1; socket >= 0; socket--) {
    struct tcp_info tcp;
    int queued = 0;
    /*
     * The queue is read first. Bytes that are acknowledged between the two reads are then counted
     * twice, which is better than not at all.
     */
    if (!read_tcp(socket, &tcp) || ioctl(socket, SIOCOUTQ, &queued) < 0) continue;
    if (read_tcp(socket, &tcp)) total += (int64_t)tcp.tcpi_bytes_acked + queued;
  }
  return total;
}

/*
 * Returns 0 if this is not a TCP socket or has no port. The port is at the same offset in IPv4 and
 * IPv6 addresses.
 */
static uint16_t tcp_port(int socket) {
  struct tcp_info tcp;
  struct sockaddr_in6 own;
  if (!read_tcp(socket, &tcp)) return 0;
  if (getsockname(socket, (struct sockaddr *)&own, &(socklen_t){sizeof own}) != 0) return 0;
  return own.sin6_port;
}

static bool is_listening(int socket) {
  int accepts;
  socklen_t length = sizeof accepts;
  return getsockopt(socket, SOL_SOCKET, SO_ACCEPTCONN, &accepts, &length) == 0 && accepts;
}

struct connections rank_connections(void) {
  static bool listens[UINT16_MAX + 1];
  struct connections counts = {0};
  int bound = descriptor_bound();
  int all = 0;
  for (int socket = 0; socket < bound; socket++) {
    if (tcp_port(socket) != 0 && is_listening(socket)) {
      counts.listening++;
      listens[tcp_port(socket)] = true;
    }
  }
  for (int socket = 0; socket < bound; socket++) {
    uint16_t port = tcp_port(socket);
    all += port != 0;
    counts.connected += port != 0 && !listens[port];
  }
  counts.accepted = all - counts.connected - counts.listening;
  return counts;
}
