/* Tells other people's processes on a GPU from Shakedown's. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "telemetry/occupancy.h"

/* The processes that may use the GPU without being strangers. */
struct expected_users {
  pid_t shakedown_root; /* the ancestor of all of Shakedown's own */
  bool site_mps;        /* the site's MPS server */
  bool display;         /* those that draw a screen */
};

/* How many of the listed processes can be found here, and are not expected. */
int foreign_processes_identified(const struct occupancy *now,
                                 const struct expected_users *expected);

/*
 * How many users that cannot be identified were there both before any of Shakedown's processes
 * started and after all had gone. At any other time, such a user may be Shakedown's own.
 */
int foreign_processes_throughout(const struct occupancy *before, const struct occupancy *after,
                                 const struct expected_users *expected);
