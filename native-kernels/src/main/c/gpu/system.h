/* An n-body system in a GPU's memory. */
#pragma once

#include "gpu/device.h"
#include "gpu/shape.h"
#include "nbody/bodies.h"

struct system {
  struct shape shape;
  unsigned columns_per_launch; /* all of them, unless the GPU has a watchdog */
  unsigned count;
  bool fp64;
  CUfunction pull, move;
  CUdeviceptr bodies, velocities, sums;
  void *staging; /* one array of vectors, in pinned memory */
};

void system_create(struct system *system, const struct gpu *gpu, const struct bodies *bodies);
void system_free(struct system *system);

/* Launches one whole step, and does not wait for it. */
void system_step(struct system *system);

/* Launches the half of a step that finds the accelerations. `turn` deals it to other blocks. */
void system_accelerate(struct system *system, unsigned block_shift);

/* Takes the other half, once AX has been read. It reads X, and checks one body's. */
void system_advance(struct system *system, struct bodies *bodies, int checked_body);

/* Waits, and copies three fields to the host: those from X, from VX or from AX. */
void system_read(struct system *system, struct bodies *bodies, enum field first);

/* Takes one step, and fails as wrong unless it is right. `bodies` are those that it was made of. */
void system_check(struct system *system, struct bodies *bodies, uint64_t *random);
