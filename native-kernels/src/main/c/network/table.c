/* Lists TCP sockets through netlink, or through /proc where netlink gives no answer. */
#include "network/table.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <netinet/in.h>
#include <stdio.h>

#include "common/files.h"

/*
 * Netlink is cheaper than the text in /proc, and from Linux 6.8 it shows sockets that are only
 * bound. The older form of the request returns both families in one walk of the kernel's table.
 */
static bool visit_by_netlink(void (*visit)(const struct tcp_socket *)) {
  static union {
    struct nlmsghdr first;
    char bytes[32768];
  } reply;
  struct {
    struct nlmsghdr header;
    struct inet_diag_req body;
  } request = {{sizeof request, TCPDIAG_GETSOCK, NLM_F_REQUEST | NLM_F_DUMP, 0, 0},
               {.idiag_states = ~0U}};
  int diag = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  if (diag < 0) return false;
  bool more = send(diag, &request, sizeof request, 0) > 0;
  bool answered = false;
  while (more) {
    ssize_t left = recv(diag, &reply, sizeof reply, 0);
    if (left <= 0) break;
    for (struct nlmsghdr *entry = &reply.first; more && NLMSG_OK(entry, left);
         entry = NLMSG_NEXT(entry, left)) {
      const struct inet_diag_msg *found = NLMSG_DATA(entry);
      more = entry->nlmsg_type == TCPDIAG_GETSOCK;
      answered |= more || (entry->nlmsg_type == NLMSG_DONE && *(int *)NLMSG_DATA(entry) == 0);
      if (more) {
        visit(&(struct tcp_socket){found->idiag_family == AF_INET6, found->idiag_state,
                                   ntohs(found->id.idiag_sport), found->idiag_uid,
                                   found->idiag_inode});
      }
    }
  }
  close(diag);
  return answered;
}

static bool visit_by_proc(bool ipv6, void (*visit)(const struct tcp_socket *)) {
  char line[512];
  FILE *table = fopen(ipv6 ? "/proc/net/tcp6" : "/proc/net/tcp", "re");
  if (table == NULL) return false;
  while (fgets(line, sizeof line, table) != NULL) {
    unsigned port, state, user, inode;
    if (sscanf(line, "%*d: %*[0-9A-F]:%x %*s %x %*s %*s %*s %u %*s %u", &port, &state, &user,
               &inode) == 4) {
      visit(&(struct tcp_socket){ipv6, (int)state, (uint16_t)port, user, inode});
    }
  }
  fclose(table);
  return true;
}

bool tcp_table_visit(void (*visit)(const struct tcp_socket *)) {
  if (visit_by_netlink(visit)) return true;
  visit_by_proc(true, visit); /* The result is ignored, since a host may have no IPv6. */
  return visit_by_proc(false, visit);
}

static long count_after(const char *text, const char *label) {
  const char *found = strstr(text, label);
  return found == NULL ? 0 : atol(found + strlen(label));
}

bool tcp_table_changed(void) {
  static long before[3];
  char ipv4[512], ipv6[512];
  file_read("/proc/net/sockstat", ipv4, sizeof ipv4);
  file_read("/proc/net/sockstat6", ipv6, sizeof ipv6);
  long now[] = {count_after(ipv4, "TCP: inuse "), count_after(ipv4, " tw "),
                count_after(ipv6, "TCP6: inuse ")};
  bool changed = memcmp(before, now, sizeof now) != 0;
  memcpy(before, now, sizeof now);
  return changed;
}
