/*
 * Chooses the CPUs to pin threads to. The affinity mask already reflects any cpuset and Slurm's
 * binding.
 */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/types.h>

enum { MAX_CPUS = 8192 }; /* Linux cannot be built for more. */

struct cpus {
  cpu_set_t sets[MAX_CPUS / CPU_SETSIZE];
};

/* Reads the affinity mask of a thread; 0 means the caller. */
bool cpus_of(pid_t thread, struct cpus *cpus);

/*
 * Lists the CPUs of this process and returns their count. One CPU of each core comes first, and
 * their siblings follow. The list starts at the caller's CPU, so that runs which share a host do
 * not all take CPU 0.
 */
int cpus_by_preference(int order[MAX_CPUS]);

bool cpus_pin(pthread_t thread, int cpu);

/* Sets the caller's affinity mask. */
void cpus_restore(const struct cpus *cpus);
