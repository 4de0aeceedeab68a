/* Creates and configures network interfaces with netlink and ioctl. */
#include "network/interfaces.h"

#include <linux/rtnetlink.h>
#include <net/if.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool interface_ioctl(const char *name, unsigned long call, struct ifreq *request) {
  int handle = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  snprintf(request->ifr_name, IFNAMSIZ, "%s", name);
  bool done = handle >= 0 && ioctl(handle, call, request) == 0;
  if (handle >= 0) close(handle);
  return done;
}

bool interfaces_bring_up(const char *name) {
  struct ifreq request = {0};
  if (!interface_ioctl(name, SIOCGIFFLAGS, &request)) return false;
  request.ifr_flags |= IFF_UP;
  return interface_ioctl(name, SIOCSIFFLAGS, &request);
}

/* The kernel has made the interface by the time that send returns, so no reply is read. */
static void create_interface(const char *name, const char *kind) {
  struct {
    struct nlmsghdr header;
    struct ifinfomsg link;
    struct rtattr name_header;
    char name[IFNAMSIZ];
    struct rtattr info_header, kind_header;
    char kind[8];
  } request = {
      .header = {sizeof request, RTM_NEWLINK, NLM_F_REQUEST | NLM_F_CREATE | NLM_F_EXCL, 0, 0},
      .name_header = {RTA_LENGTH(sizeof request.name), IFLA_IFNAME},
      .info_header = {RTA_LENGTH(RTA_LENGTH(sizeof request.kind)), IFLA_LINKINFO},
      .kind_header = {RTA_LENGTH(sizeof request.kind), IFLA_INFO_KIND},
  };
  snprintf(request.name, sizeof request.name, "%s", name);
  snprintf(request.kind, sizeof request.kind, "%s", kind);
  int route = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
  if (route < 0) return;
  send(route, &request, sizeof request, 0);
  close(route);
}

void interfaces_mirror(const struct ifaddrs *host_interfaces) {
  static const char *const kinds[] = {"dummy", "bridge"};
  for (const struct ifaddrs *entry = host_interfaces; entry != NULL; entry = entry->ifa_next) {
    if (entry->ifa_addr == NULL || entry->ifa_addr->sa_family != AF_INET ||
        (entry->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP ||
        if_nametoindex(entry->ifa_name) != 0) {
      continue;
    }
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds && if_nametoindex(entry->ifa_name) == 0;
         i++) {
      create_interface(entry->ifa_name, kinds[i]);
    }

    /* With no subnet, a connection to another host fails at once, and does not hang. */
    struct sockaddr_in no_subnet = {.sin_family = AF_INET, .sin_addr = {INADDR_BROADCAST}};
    struct ifreq address = {.ifr_addr = *entry->ifa_addr};
    struct ifreq mask = {0};
    memcpy(&mask.ifr_netmask, &no_subnet, sizeof no_subnet);
    if (interface_ioctl(entry->ifa_name, SIOCSIFADDR, &address) &&
        interface_ioctl(entry->ifa_name, SIOCSIFNETMASK, &mask)) {
      interfaces_bring_up(entry->ifa_name);
    }
  }
}
