/* Emulates NVML's event sets, through which a program receives Xids. */
#include <stdlib.h>

#include "common/clock.h"
#include "emulator/nvml_state.h"

/* This is the first poll whose sample the telemetry would leave out. */
enum { FAILING_WAIT = 202 };

struct nvmlEventSet_st {
  nvmlDevice_t device; /* The emulator supports one device per set. */
  long next, waits;
  bool reported_loss;
};

/* Listing the users raises the Xid of each that has died with work in flight. */
static void notice_deaths(nvmlDevice_t device) {
  driver_users(device->id, NULL, 0);
}

static bool wait_fails(nvmlEventSet_t set) {
  return ++set->waits == FAILING_WAIT && node_has_fault("late-wait-error");
}

/*
 * According to nvml.h, the wait fails when "a GPU" is lost, which need not be the one in the set.
 */
static bool reports_loss(nvmlEventSet_t set) {
  bool first_time = !set->reported_loss && nvml_any_is_lost();
  set->reported_loss |= first_time;
  return first_time;
}

nvmlReturn_t nvmlEventSetCreate(nvmlEventSet_t *set) {
  ENTER;
  RETURN_VALUE(set, calloc(1, sizeof **set));
}

nvmlReturn_t nvmlDeviceRegisterEvents(nvmlDevice_t device, unsigned long long types,
                                      nvmlEventSet_t set) {
  ENTER_GPU(device);
  REQUIRE(set != NULL, NVML_ERROR_INVALID_ARGUMENT);
  REQUIRE(types == nvmlEventTypeXidCriticalError && set->device == NULL, NVML_ERROR_NOT_SUPPORTED);
  struct event event;
  notice_deaths(device);
  set->device = device;
  while (driver_event(set->next, &event)) set->next++;
  return NVML_SUCCESS;
}

static nvmlReturn_t await_xid(nvmlEventSet_t set, nvmlEventData_t *data, unsigned milliseconds,
                              struct event *event) {
  REQUIRE(set != NULL && data != NULL, NVML_ERROR_INVALID_ARGUMENT);
  REQUIRE(!wait_fails(set), NVML_ERROR_UNKNOWN);
  int64_t end = clock_now() + milliseconds * MILLISECOND;
  for (;;) {
    if (set->device != NULL) notice_deaths(set->device);
    while (set->device != NULL && driver_event(set->next, event)) {
      set->next++;
      if (event->id.gpu != set->device->id.gpu || event->xid <= EVENT_ECC) continue;
      data->device = set->device;
      data->eventType = nvmlEventTypeXidCriticalError;
      data->eventData = (unsigned)event->xid;
      return NVML_SUCCESS;
    }
    REQUIRE(!reports_loss(set), NVML_ERROR_GPU_IS_LOST);
    REQUIRE(clock_now() < end, NVML_ERROR_TIMEOUT);
    clock_sleep_until(clock_now() + MILLISECOND);
  }
}

nvmlReturn_t nvmlEventSetWait(nvmlEventSet_t set, nvmlEventData_t *data, unsigned milliseconds) {
  ENTER;
  return await_xid(set, data, milliseconds, &(struct event){0});
}

nvmlReturn_t nvmlEventSetWait_v2(nvmlEventSet_t set, nvmlEventData_t *data, unsigned milliseconds) {
  ENTER;
  struct event event;
  nvmlReturn_t result = await_xid(set, data, milliseconds, &event);
  if (result == NVML_SUCCESS) {
    data->gpuInstanceId = data->computeInstanceId = (unsigned)event.id.mig;
  }
  return result;
}
