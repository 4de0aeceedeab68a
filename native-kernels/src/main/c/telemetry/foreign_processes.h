/* Tells Shakedown's own processes on a GPU from foreign ones. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "telemetry/occupancy.h"

/* These processes may use the GPU without counting as foreign. */
struct expected_users {
  pid_t shakedown_root; /* All of Shakedown's own processes descend from this one. */
  bool site_mps;        /* The site's MPS server is expected. */
  bool display;         /* The processes that draw a screen are expected. */
};

/* Returns how many of the listed processes can be identified here and are not expected. */
int foreign_processes_identified(const struct occupancy *now,
                                 const struct expected_users *expected);

/*
 * Returns how many unidentified users were on the GPU both before Shakedown's processes started and
 * after they had all gone. At any other time, such a user may be Shakedown's own.
 */
int foreign_processes_throughout(const struct occupancy *before, const struct occupancy *after,
                                 const struct expected_users *expected);
