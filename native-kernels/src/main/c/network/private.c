/* Enters a new network namespace, and gives it interfaces, TCP settings and a port range. */
#include "network/private.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/announce.h"
#include "common/files.h"
#include "network/interfaces.h"

enum { DEFAULT_FIRST_PORT = 32768, LAST_PORT = 65535, INHERITED_COUNT = 4 };

/* These decide how long a closed connection keeps its port. A new network would get the defaults.
 */
static const char *const inherited[INHERITED_COUNT] = {
    IPV4_SETTINGS_FOLDER "tcp_tw_reuse", IPV4_SETTINGS_FOLDER "tcp_timestamps",
    IPV4_SETTINGS_FOLDER "tcp_fin_timeout", IPV4_SETTINGS_FOLDER "tcp_max_tw_buckets"};

static void require(bool done, const char *what) {
  if (!done) announce_fault("error", "cannot %s: %s", what, strerror(errno));
}

/* The user keeps the same ids, so that programs do not think that they run as root. */
static void unshare_as_user(void) {
  char user[64], group[64];
  snprintf(user, sizeof user, "%1$u %1$u 1", geteuid());
  snprintf(group, sizeof group, "%1$u %1$u 1", getegid());
  if (unshare(CLONE_NEWUSER | CLONE_NEWNET) < 0) {
    const char *reason = strerror(errno);
    if (errno == ENOSPC) reason = "user.max_user_namespaces or user.max_net_namespaces is too low";
    announce_fault("error", "cannot make a user namespace: %s", reason);
  }
  /* Kernels before 3.19 lack this file, and do not need it. */
  file_write("/proc/self/setgroups", "deny");
  require(file_write("/proc/self/uid_map", user) && file_write("/proc/self/gid_map", group),
          "map the user's ids");
}

void private_network_enter(int ports, const char *reuse) {
  char settings[INHERITED_COUNT][32], range[32];
  struct ifaddrs *host_interfaces = NULL;
  for (int i = 0; i < INHERITED_COUNT; i++) {
    file_read(inherited[i], settings[i], sizeof settings[i]);
  }
  require(getifaddrs(&host_interfaces) == 0, "list the host's interfaces");

  if (unshare(CLONE_NEWNET) < 0) unshare_as_user();
  require(interfaces_bring_up("lo"), "bring up loopback");
  interfaces_mirror(host_interfaces);
  freeifaddrs(host_interfaces);

  /* In an old kernel some settings are host-wide. They are then missing here, but still apply. */
  for (int i = 0; i < INHERITED_COUNT; i++) file_write(inherited[i], settings[i]);
  require(reuse == NULL || file_write(IPV4_SETTINGS_FOLDER "tcp_tw_reuse", reuse),
          "set tcp_tw_reuse");
  int first =
      DEFAULT_FIRST_PORT + ports - 1 <= LAST_PORT ? DEFAULT_FIRST_PORT : LAST_PORT - ports + 1;
  snprintf(range, sizeof range, "%d %d", first, first + ports - 1);
  require(file_write(PORT_RANGE_FILE, range), "set ip_local_port_range");
}
