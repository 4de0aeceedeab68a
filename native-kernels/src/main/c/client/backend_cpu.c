/* Computes the client's forces on the CPU, with one thread. */
#include <stddef.h>

#include "client/backend.h"
#include "nbody/kernels.h"

static const struct kernels *kernels;

static int64_t cpu_open(const struct bodies *bodies, char **options,
                        void (*enter_phase)(const char *phase)) {
  (void)options;
  (void)enter_phase;
  kernels = kernels_select("best", bodies->fp64);
  return 0;
}

static void cpu_accelerate(struct bodies *bodies, int first, int last) {
  kernels->forces(bodies, first, last);
}

static void cpu_close(void) {
  kernels = NULL;
}

const struct backend backend_cpu = {
    .name = "cpu",
    .sliced = true,
    .open = cpu_open,
    .accelerate = cpu_accelerate,
    .advance = bodies_advance,
    .close = cpu_close,
};
