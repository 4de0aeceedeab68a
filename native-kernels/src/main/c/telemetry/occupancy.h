/*
 * Who uses a GPU. Since driver 535.113, NVML leaves out the processes of other PID namespaces, so
 * in a container only the memory that they hold shows them.
 */
#pragma once

#include "telemetry/readings.h"

enum { MAX_PROCESSES = 2048, MIB = 1 << 20 };

/* Each number is UNKNOWN if NVML does not tell. */
struct occupancy {
  int processes; /* those that have a compute context */
  unsigned pids[MAX_PROCESSES];
  int graphics_processes;
  int64_t used_bytes;
  bool memory_held; /* more is in use than on a GPU that has no process */
};

void occupancy_read(nvmlDevice_t device, bool is_mig_device, struct occupancy *occupancy);

/* Whether memory is held although NVML lists no process. */
bool occupancy_shows_unlisted(const struct occupancy *occupancy);

/* Whether no process uses the GPU. It is false if that cannot be known. */
bool occupancy_shows_idle(const struct occupancy *occupancy);
