/* Matches the sockets in use to the processes that have them open. */
#include "network/holders.h"

#include <ctype.h>
#include <dirent.h>
#include <stdio.h>

#include "common/announce.h"
#include "network/socket_counts.h"

enum { MAX_HOLDERS = 256, MAX_LISTED = 32 };

static struct holder holders[MAX_HOLDERS];
static int holder_count;
static struct holder *holder_of[PORT_COUNT];

/* These are the ports that some process has open, sorted by inode. */
static struct open_port {
  uint32_t inode;
  int port;
} open_ports[PORT_COUNT];
static size_t open_count;

static int by_inode(const void *one, const void *other) {
  uint32_t a = ((const struct open_port *)one)->inode;
  uint32_t b = ((const struct open_port *)other)->inode;
  return (a > b) - (a < b);
}

static struct holder *holder_named(const char *name) {
  if (holder_count >= MAX_HOLDERS - 1) name = "others";
  for (int i = 0; i < holder_count; i++) {
    if (strcmp(holders[i].name, name) == 0) return &holders[i];
  }
  struct holder *holder = &holders[holder_count++];
  snprintf(holder->name, sizeof holder->name, "%s", name);
  holder->ports = 0;
  return holder;
}

static struct holder *holder_of_process(int pid) {
  char path[64], name[32];
  snprintf(path, sizeof path, "/proc/%d/comm", pid);
  file_read(path, name, sizeof name);
  name[strcspn(name, "\n")] = '\0';
  for (char *at = name; *at != '\0'; at++) {
    if (!isprint((unsigned char)*at)) *at = '?';
  }
  return holder_named(name[0] == '\0' ? "a process that has ended" : name);
}

static void search_process(int pid) {
  char path[64], target[64];
  struct holder *holder = NULL;
  snprintf(path, sizeof path, "/proc/%d/fd", pid);
  DIR *descriptors = opendir(path);
  for (struct dirent *entry; descriptors != NULL && (entry = readdir(descriptors)) != NULL;) {
    struct open_port wanted;
    ssize_t length = readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1);
    target[length < 0 ? 0 : length] = '\0';
    if (sscanf(target, "socket:[%u]", &wanted.inode) != 1) continue;
    struct open_port *found = bsearch(&wanted, open_ports, open_count, sizeof wanted, by_inode);
    if (found == NULL) continue;
    if (holder == NULL) holder = holder_of_process(pid);
    holder_of[found->port] = holder;
  }
  if (descriptors != NULL) closedir(descriptors);
}

static void search_processes(void) {
  open_count = 0;
  for (int port = 1; port < PORT_COUNT; port++) {
    if (socket_counts.ports[port].state >= PORT_OPEN) {
      open_ports[open_count++] = (struct open_port){socket_counts.ports[port].inode, port};
    }
  }
  qsort(open_ports, open_count, sizeof *open_ports, by_inode);
  DIR *processes = open_count == 0 ? NULL : opendir("/proc");
  for (struct dirent *entry; processes != NULL && (entry = readdir(processes)) != NULL;) {
    if (atoi(entry->d_name) > 0) search_process(atoi(entry->d_name));
  }
  if (processes != NULL) closedir(processes);
}

/* Names the holder of a port that no readable process has open, such as another user's port. */
static struct holder *holder_without_process(const struct port *port) {
  char user[32];
  if (port->state < PORT_OPEN) {
    return holder_named(port->state == PORT_TIME_WAIT ? "TIME_WAIT" : "closing connections");
  }
  snprintf(user, sizeof user, "processes of uid %u", port->user);
  return holder_named(user);
}

struct holder holders_find(void) {
  struct holder largest = {0};
  holder_count = 0;
  memset(holder_of, 0, sizeof holder_of);
  search_processes();
  for (int port = 1; port < PORT_COUNT; port++) {
    if (socket_counts.ports[port].state == PORT_FREE) continue;
    if (holder_of[port] == NULL) {
      holder_of[port] = holder_without_process(&socket_counts.ports[port]);
    }
    holder_of[port]->ports += is_ephemeral_port(port);
    if (holder_of[port]->ports > largest.ports) largest = *holder_of[port];
  }
  return largest;
}

struct holder holders_find_quickly(void) {
  if (2 * socket_counts.time_wait_only <= socket_counts.in_use) return holders_find();
  return (struct holder){"TIME_WAIT", socket_counts.time_wait_only};
}

static int by_ports_descending(const void *one, const void *other) {
  return ((const struct holder *)other)->ports - ((const struct holder *)one)->ports;
}

void holders_announce(void) {
  struct holder ranked[MAX_HOLDERS];
  memcpy(ranked, holders, sizeof ranked);
  qsort(ranked, (size_t)holder_count, sizeof *ranked, by_ports_descending);
  announce_sample("text=%d of the ports from %d to %d are in use:", socket_counts.in_use,
                  socket_counts.range.first,
                  socket_counts.range.first + socket_counts.range.count - 1);
  for (int i = 0; i < holder_count && i < MAX_LISTED && ranked[i].ports > 0; i++) {
    announce_sample("text=%7d by %s", ranked[i].ports, ranked[i].name);
  }
  const char *ending = socket_counts.listening > MAX_LISTED ? ", of which the lowest:" : ":";
  if (socket_counts.listening == 0) ending = "";
  announce_sample("text=%d ports listen%s", socket_counts.listening, ending);
  for (int port = 1, listed = 0; port < PORT_COUNT && listed < MAX_LISTED; port++) {
    if (socket_counts.ports[port].state == PORT_LISTENING) {
      listed++;
      announce_sample("text=%7d for %s", port, holder_of[port]->name);
    }
  }
}
