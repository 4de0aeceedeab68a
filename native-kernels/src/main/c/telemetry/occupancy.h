/*
 * Finds out who uses a GPU. Since driver 535.113, NVML leaves out the processes of other PID
 * namespaces, so in a container they show only by the memory that they hold.
 */
#pragma once

#include "telemetry/readings.h"

enum { MAX_PROCESSES = 2048, MIB = 1 << 20 };

/* Each number is UNKNOWN if NVML does not report it. */
struct occupancy {
  int processes; /* It counts the processes that have a compute context. */
  unsigned pids[MAX_PROCESSES];
  int graphics_processes;
  int64_t used_bytes;
  bool memory_held; /* More memory is in use than on a GPU that has no process. */
};

void occupancy_read(nvmlDevice_t device, bool is_mig_device, struct occupancy *occupancy);

/* Returns whether memory is held although NVML lists no process. */
bool occupancy_shows_unlisted(const struct occupancy *occupancy);

/* Returns true only if it is known that no process uses the GPU. */
bool occupancy_shows_idle(const struct occupancy *occupancy);
