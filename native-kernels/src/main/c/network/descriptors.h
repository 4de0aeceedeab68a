/* The descriptors of the processes under test. */
#pragma once

#include <sys/types.h>

struct descriptors {
  long total;
  long nearest_count, nearest_limit; /* of the process that is nearest to its limit */
};

/* Of everything below the warden's keepers, except this process. */
struct descriptors descriptors_count(pid_t warden);
