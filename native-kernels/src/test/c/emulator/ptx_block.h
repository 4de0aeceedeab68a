/*
 * Defines one block of a launch, as its instructions see it. Threads that are at the same
 * instruction run together.
 */
#pragma once

#include "emulator/ptx.h"

enum { PTX_MAX_THREADS = 1024 };

struct block {
  const struct launch *launch;
  union value *registers; /* Each register has one value per thread. */
  unsigned active_count;
  uint16_t active[PTX_MAX_THREADS];
  double skew;
};

static inline union value *ptx_register(const struct block *block, int register_index) {
  return block->registers + (size_t)register_index * block->launch->threads;
}
