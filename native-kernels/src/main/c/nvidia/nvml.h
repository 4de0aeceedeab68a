/* libnvidia-ml.so.1, once library_open(&nvml_library) has succeeded. */
#pragma once

#include <stddef.h>

#include "nvidia/library.h"
#include "nvidia/nvml_abi.h"

#define NVML_POINTER(name, ...) nvmlReturn_t (*name)(__VA_ARGS__);

extern struct nvml { NVML_CALLS(NVML_POINTER) } nvml;

extern struct library nvml_library;

/* Makes the call, and is true if it succeeded. Otherwise nvml_result says why not. */
#define NVML(call, ...)                                                \
  nvml_note_result(#call, library_begin_call(#call, nvml.call != NULL) \
                              ? nvml.call(__VA_ARGS__)                 \
                              : NVML_ERROR_FUNCTION_NOT_FOUND)

extern nvmlReturn_t nvml_result;

/* If set, this hears of each call that fails, other than for a feature that is not to be had. */
extern void (*nvml_on_trouble)(const char *call);

bool nvml_note_result(const char *call, nvmlReturn_t result);

/* The last result, such as "NVML_ERROR_GPU_IS_LOST (15)". Good until the next call. */
const char *nvml_explain(void);

/* Whether the result of this call, which was the last, shows a fault of the GPU. */
bool nvml_is_grave(const char *call);
