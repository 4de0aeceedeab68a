/* A context on one GPU, with the kernels loaded. Nothing here returns from a call that failed. */
#pragma once

#include "nvidia/cuda.h"

struct gpu {
  CUdevice device;
  CUcontext context;
  CUmodule module;
};

/* A program announces the fault and exits (exit.c); the JVM's library unwinds (api.c). */
_Noreturn void gpu_fail(const char *outcome, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define MUST(call, ...) gpu_must(#call, cuda.call != NULL, CUDA(call, __VA_ARGS__))

void gpu_must(const char *call, bool present, CUresult result);

/* The call that gpu_must found to have failed, and its result. CUDA_SUCCESS means none has. */
extern const char *gpu_failed_call;
extern CUresult gpu_error;

void gpu_init(void);

/* Makes a context, which becomes current. `waiting` is a CU_CTX_SCHED value. */
void gpu_attach(struct gpu *gpu, int ordinal, unsigned scheduling);

void gpu_load(struct gpu *gpu);
CUfunction gpu_kernel(const struct gpu *gpu, const char *name);

/* Waits for work in flight, and destroys the context. */
void gpu_detach(struct gpu *gpu);
