/* Finds the owner of each process on a GPU by following its ancestors in /proc. */
#include "telemetry/foreign_processes.h"

#include <stdio.h>
#include <string.h>

#include "common/files.h"

enum owner { SHAKEDOWN, FOREIGN, UNIDENTIFIED };

/* Returns a negative number if there is no such process here. */
static pid_t parent_of(pid_t pid) {
  char text[512];
  snprintf(text, sizeof text, "/proc/%d/stat", pid);
  FILE *stat = fopen(text, "r");
  if (stat == NULL) return -1;
  text[fread(text, 1, sizeof text - 1, stat)] = '\0';
  fclose(stat);
  const char *name_ends = strrchr(text, ')');
  return name_ends != NULL && sscanf(name_ends, ") %*c %d", &pid) == 1 ? pid : -1;
}

/*
 * A process that cannot be found has just ended, or has a pid from outside this container. gVisor
 * makes every call into the driver from one process, so there NVML gives each user pid 1.
 */
static enum owner owner_of(unsigned pid, pid_t shakedown_root) {
  if (pid <= 1) return UNIDENTIFIED;
  pid_t ancestor = (pid_t)pid;
  while (ancestor > 0 && ancestor != shakedown_root) ancestor = parent_of(ancestor);
  if (ancestor < 0) return UNIDENTIFIED;
  return ancestor == 0 ? FOREIGN : SHAKEDOWN;
}

static bool is_mps_server(unsigned pid) {
  char path[64], name[64];
  snprintf(path, sizeof path, "/proc/%u/comm", pid);
  return strstr(file_read(path, name, sizeof name), "nvidia-cuda-mps") == name;
}

static bool lists(const struct occupancy *occupancy, unsigned pid) {
  for (int i = 0; i < occupancy->processes; i++) {
    if (occupancy->pids[i] == pid) return true;
  }
  return false;
}

int foreign_processes_identified(const struct occupancy *now,
                                 const struct expected_users *expected) {
  int foreign = 0;
  for (int i = 0; i < now->processes; i++) {
    if (expected->site_mps && is_mps_server(now->pids[i])) continue;
    foreign += owner_of(now->pids[i], expected->shakedown_root) == FOREIGN;
  }
  return foreign;
}

int foreign_processes_throughout(const struct occupancy *before, const struct occupancy *after,
                                 const struct expected_users *expected) {
  if (expected->site_mps) return 0; /* In a container, that server cannot be identified. */
  if (!expected->display && occupancy_shows_unlisted(before) && occupancy_shows_unlisted(after)) {
    return 1;
  }
  int foreign = 0;
  for (int i = 0; i < after->processes; i++) {
    unsigned pid = after->pids[i];
    foreign += owner_of(pid, expected->shakedown_root) == UNIDENTIFIED && lists(before, pid);
  }
  return foreign;
}
