/* Where the client's forces are computed. A back end reports its own faults and does not return. */
#pragma once

#include "nbody/bodies.h"

struct backend {
  const char *name;

  /* Whether a step is cut up, so that even a huge one shows progress. A GPU needs it whole. */
  bool sliced;

  /* Gets the device ready and gives it the bodies. It enters each phase that follows init.
   * Returns the nanoseconds that it spent on checks which no real job makes. */
  int64_t (*open)(const struct bodies *bodies, char **options,
                  void (*enter_phase)(const char *phase));

  /* Computes the accelerations of bodies [first, last) and leaves them in host memory. */
  void (*accelerate)(struct bodies *bodies, int first, int last);

  /* Moves the bodies one step, leaving their positions in host memory for the next check. */
  void (*advance)(struct bodies *bodies);

  /* Waits for work in flight and releases the device. */
  void (*close)(void);
};

extern const struct backend backend_cpu, backend_cuda;
