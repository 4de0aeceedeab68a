/* Defines where the client computes its forces. A back end reports its own faults and exits. */
#pragma once

#include "nbody/bodies.h"

struct backend {
  const char *name;

  /*
   * If this is true, a step is cut into slices, so that even a huge one shows progress. A GPU needs
   * the whole step at once.
   */
  bool sliced;

  /*
   * Prepares the device and gives it the bodies, entering each phase between init and compute.
   * Returns the nanoseconds that it spent on checks that a real job would not make.
   */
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
