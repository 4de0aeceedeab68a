/* Counts the open file descriptors of the processes under test. */
#pragma once

#include <sys/types.h>

struct descriptors {
  long total;
  long nearest_count, nearest_limit; /* These are for the process that is nearest to its limit. */
};

/* Counts the descriptors of every process below the warden's keepers, except this one. */
struct descriptors descriptors_count(pid_t warden);
