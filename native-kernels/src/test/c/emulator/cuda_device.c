#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "emulator/cuda_state.h"

bool cuda_initialized;
static struct unit visible[NODE_MOST_GPUS];
static int visible_count;

bool device_unit(CUdevice device, struct unit *unit) {
  if (device < 0 || device >= visible_count) return false;
  *unit = visible[device];
  return true;
}

#define ENTER_DEVICE(unit, device) \
  ENTER;                           \
  struct unit unit;                \
  REQUIRE(device_unit(device, &unit), CUDA_ERROR_INVALID_DEVICE)

/* CUDA's own order is by speed and need not be PCI's, so here it is the reverse. */
static struct unit by_ordinal(int ordinal) {
  const char *order = getenv("CUDA_DEVICE_ORDER");
  bool by_bus = order != NULL && strcmp(order, "PCI_BUS_ID") == 0;
  int gpu = by_bus ? ordinal : node_setting("gpus") - 1 - ordinal;
  return (struct unit){gpu, node_parts(gpu) > 0 ? 0 : WHOLE};
}

static bool by_name(const char *name, struct unit *unit) {
  char *end, uuid[48];
  long ordinal = strtol(name, &end, 10);
  if (end > name && ordinal >= 0 && ordinal < node_setting("gpus")) {
    *unit = by_ordinal((int)ordinal);
    return true;
  }
  for (unit->gpu = 0; unit->gpu < node_setting("gpus"); unit->gpu++) {
    for (unit->part = WHOLE; unit->part < node_parts(unit->gpu); unit->part++) {
      node_uuid_text(*unit, uuid);
      if (strlen(name) <= strlen("GPU-") || strncmp(uuid, name, strlen(name)) != 0) continue;
      if (unit->part == WHOLE && node_parts(unit->gpu) > 0) unit->part = 0;
      return true;
    }
  }
  return false;
}

/* The list ends at its first bad entry. A process that can see a MIG device sees nothing else. */
static void choose_visible(void) {
  const char *chosen = getenv("CUDA_VISIBLE_DEVICES");
  char *names = chosen == NULL ? NULL : strdupa(chosen), *name;
  for (visible_count = 0; visible_count < node_setting("gpus"); visible_count++) {
    if (chosen == NULL) {
      visible[visible_count] = by_ordinal(visible_count);
    } else if ((name = strsep(&names, ",")) == NULL || !by_name(name, &visible[visible_count])) {
      break;
    }
  }
  int kept = 0;
  for (int i = 0; i < visible_count; i++) {
    if (!node_planted_on(visible[i].gpu, "no-handle")) visible[kept++] = visible[i];
  }
  visible_count = kept;
  if (node_planted("hidden-gpu") && visible_count > 0) visible_count--;
  for (int i = 0; i < visible_count; i++) {
    if (visible[i].part == WHOLE) continue;
    visible[0] = visible[i];
    visible_count = 1;
  }
}

CUresult cuInit(unsigned flags) {
  ENTER_ANY_TIME;
  while (node_planted("hang-init")) pause();
  REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
  if (!cuda_initialized) mps_look_for_daemon();
  if (!cuda_initialized) choose_visible();
  cuda_initialized = visible_count > 0;
  return cuda_initialized ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version) {
  ENTER_ANY_TIME;
  *version = node_cuda_version();
  return CUDA_SUCCESS;
}

#define NAME(error)               \
  case CUDA_ERROR_##error:        \
    *name = "CUDA_ERROR_" #error; \
    return CUDA_SUCCESS

CUresult cuGetErrorName(CUresult error, const char **name) {
  ENTER_ANY_TIME;
  switch (error) {
    NAME(INVALID_VALUE);
    NAME(OUT_OF_MEMORY);
    NAME(NOT_INITIALIZED);
    NAME(DEVICE_UNAVAILABLE);
    NAME(NO_DEVICE);
    NAME(INVALID_DEVICE);
    NAME(INVALID_CONTEXT);
    NAME(PEER_ACCESS_UNSUPPORTED);
    NAME(INVALID_PTX);
    NAME(UNSUPPORTED_PTX_VERSION);
    NAME(INVALID_HANDLE);
    NAME(NOT_FOUND);
    NAME(NOT_READY);
    NAME(ILLEGAL_ADDRESS);
    NAME(PEER_ACCESS_ALREADY_ENABLED);
    NAME(CONTEXT_IS_DESTROYED);
    NAME(MISALIGNED_ADDRESS);
    NAME(LAUNCH_FAILED);
    NAME(LAUNCH_TIMEOUT);
    NAME(NOT_SUPPORTED);
    NAME(MPS_CONNECTION_FAILED);
    NAME(MPS_RPC_FAILURE);
    NAME(MPS_MAX_CLIENTS_REACHED);
    NAME(MPS_CLIENT_TERMINATED);
    NAME(UNKNOWN);
    default:
      *name = NULL;
      return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuDeviceGetCount(int *count) {
  ENTER;
  *count = visible_count;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  ENTER_DEVICE(unit, ordinal);
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
  ENTER_DEVICE(unit, device);
  snprintf(name, (size_t)length, "%s%s", node_gpu_name(), unit.part == WHOLE ? "" : " MIG");
  return CUDA_SUCCESS;
}

static CUresult give_uuid(CUuuid *uuid, struct unit unit) {
  node_uuid(unit, (unsigned char *)uuid->bytes);
  uuid->bytes[0] ^= node_planted_on(unit.gpu, "wrong-uuid");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
  ENTER_DEVICE(unit, device);
  return give_uuid(uuid, (struct unit){unit.gpu, WHOLE});
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
  ENTER_DEVICE(unit, device);
  return give_uuid(uuid, unit);
}

CUresult cuDeviceGetPCIBusId(char *text, int length, CUdevice device) {
  ENTER_DEVICE(unit, device);
  snprintf(text, (size_t)length, "0000:%02X:00.0", node_bus(unit.gpu));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  ENTER_DEVICE(unit, device);
  bool volta = node_setting("driver") == 418;
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      *value = mps_share_of(node_multiprocessors(unit));
      return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_MPS_ENABLED:
      *value = cuda_under_mps;
      return volta ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
      *value =
          node_setting("exclusive") ? CU_COMPUTEMODE_EXCLUSIVE_PROCESS : CU_COMPUTEMODE_DEFAULT;
      return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      *value = volta ? 7 : 9;
      return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO:
      *value = node_fp64_ratio(unit.gpu);
      return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT:
      *value = node_setting("display");
      return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      *value = 0;
      return CUDA_SUCCESS;
    default:
      return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
  ENTER_DEVICE(unit, device);
  *bytes = NODE_MEMORY;
  return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *reaches, CUdevice device, CUdevice peer) {
  ENTER_DEVICE(unit, device);
  REQUIRE(device_unit(peer, &unit), CUDA_ERROR_INVALID_DEVICE);
  *reaches = device != peer;
  return CUDA_SUCCESS;
}
