/* Which CPUs to pin threads to. The affinity mask already reflects a cpuset and Slurm's binding. */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/types.h>

enum { MAX_CPUS = 8192 }; /* the most that Linux can be built for */

struct cpus {
  cpu_set_t sets[MAX_CPUS / CPU_SETSIZE];
};

/* The mask of a thread; 0 is the caller. */
bool cpus_of(pid_t thread, struct cpus *cpus);

/*
 * Lists the CPUs of this process and returns their count: one of each core, and then their
 * siblings. The caller's own is first, so that runs which share a host do not all take CPU 0.
 */
int cpus_by_preference(int order[MAX_CPUS]);

bool cpus_pin(pthread_t thread, int cpu);

/* Gives the caller this mask. */
void cpus_restore(const struct cpus *cpus);
