/* Reads the host's topology and sets affinity masks. */
#include "nbody/cpus.h"

#include <stdio.h>
#include <unistd.h>

static bool contains(const struct cpus *cpus, int cpu) {
  return CPU_ISSET_S((size_t)cpu, sizeof *cpus, cpus->sets);
}

static void add(struct cpus *cpus, int cpu) {
  CPU_SET_S((size_t)cpu, sizeof *cpus, cpus->sets);
}

/* Identifies a core by the lowest of its CPUs. */
static int core_of(int cpu) {
  char path[96];
  int lowest = cpu;
  snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
  FILE *siblings = fopen(path, "re");
  if (siblings == NULL) return cpu;
  if (fscanf(siblings, "%d", &lowest) != 1) lowest = cpu;
  fclose(siblings);
  return lowest;
}

bool cpus_of(pid_t thread, struct cpus *cpus) {
  return sched_getaffinity(thread, sizeof *cpus, cpus->sets) == 0;
}

int cpus_by_preference(int order[MAX_CPUS]) {
  struct cpus allowed, listed = {0};
  int count = 0;
  int here = sched_getcpu();
  if (here < 0 || !cpus_of(getpid(), &allowed)) return 0;
  while (count < CPU_COUNT_S(sizeof allowed, allowed.sets)) {
    struct cpus cores = {0};
    for (int i = 0; i < MAX_CPUS; i++) {
      int cpu = (here + i) % MAX_CPUS;
      if (!contains(&allowed, cpu) || contains(&listed, cpu)) continue;
      int core = core_of(cpu);
      if (contains(&cores, core)) continue;
      add(&cores, core);
      order[count++] = cpu;
      add(&listed, cpu);
    }
  }
  return count;
}

bool cpus_pin(pthread_t thread, int cpu) {
  struct cpus only = {0};
  add(&only, cpu);
  return pthread_setaffinity_np(thread, sizeof only, only.sets) == 0;
}

void cpus_restore(const struct cpus *cpus) {
  sched_setaffinity(0, sizeof *cpus, cpus->sets);
}
