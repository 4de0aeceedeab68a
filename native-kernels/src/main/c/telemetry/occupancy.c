/* Reads a GPU's processes and used memory from NVML. */
#include "telemetry/occupancy.h"

enum {
  /* An unused GPU shows up to about 15 MiB. The smallest user, an idle MPS server, holds more. */
  MAX_IDLE_BYTES = 20 * MIB,
  /* An idle MIG device may also show this fraction of its total memory. */
  IDLE_MIG_DIVISOR = 512,
};

static nvmlProcessInfo_v1_t old_list[MAX_PROCESSES];

static int compute_processes(nvmlDevice_t device, unsigned pids[MAX_PROCESSES]) {
  static nvmlProcessInfo_v2_t new_list[MAX_PROCESSES];
  unsigned count = MAX_PROCESSES;
  bool is_new = nvml.nvmlDeviceGetComputeRunningProcesses_v2 != NULL;
  bool listed = is_new ? NVML(nvmlDeviceGetComputeRunningProcesses_v2, device, &count, new_list)
                       : NVML(nvmlDeviceGetComputeRunningProcesses, device, &count, old_list);
  if (!listed || count > MAX_PROCESSES) return UNKNOWN;
  for (unsigned i = 0; i < count; i++) pids[i] = is_new ? new_list[i].pid : old_list[i].pid;
  return (int)count;
}

static int graphics_processes(nvmlDevice_t device) {
  unsigned count = MAX_PROCESSES;
  if (!NVML(nvmlDeviceGetGraphicsRunningProcesses, device, &count, old_list)) return UNKNOWN;
  return (int)count;
}

/*
 * Since driver 510, the first version of the call counts as used the hundreds of MiB that the
 * driver reserves. Earlier drivers have only that version, and leave the reserve out of it.
 */
static bool read_memory(nvmlDevice_t device, nvmlMemory_t *memory) {
  nvmlMemory_v2_t answer = {.version = nvmlMemory_v2};
  if (!NVML(nvmlDeviceGetMemoryInfo_v2, device, &answer)) {
    return NVML(nvmlDeviceGetMemoryInfo, device, memory);
  }
  *memory = (nvmlMemory_t){.total = answer.total, .free = answer.free, .used = answer.used};
  return true;
}

void occupancy_read(nvmlDevice_t device, bool is_mig_device, struct occupancy *occupancy) {
  nvmlMemory_t memory;
  occupancy->processes = compute_processes(device, occupancy->pids);
  occupancy->graphics_processes = graphics_processes(device);
  occupancy->used_bytes = UNKNOWN;
  occupancy->memory_held = false;
  if (read_memory(device, &memory)) {
    unsigned long long idle =
        MAX_IDLE_BYTES + (is_mig_device ? memory.total / IDLE_MIG_DIVISOR : 0);
    occupancy->used_bytes = (int64_t)memory.used;
    occupancy->memory_held = memory.used > idle;
  }
}

bool occupancy_shows_unlisted(const struct occupancy *occupancy) {
  return occupancy->memory_held && occupancy->processes <= 0 && occupancy->graphics_processes <= 0;
}

bool occupancy_shows_idle(const struct occupancy *occupancy) {
  return occupancy->processes == 0 && occupancy->used_bytes != UNKNOWN && !occupancy->memory_held;
}
