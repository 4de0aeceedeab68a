/* Starts a command in a session of its own, with every signal at its default. */
#pragma once

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

struct spawned {
  pid_t pid;
  int input; /* It is -1 if the command reads /dev/null. */
  int output;
  int errors;
};

/*
 * The fields are arg=TEXT for each argument, env=NAME=VALUE for each variable to set, and perhaps
 * directory=PATH. Returns NULL, or the name of the call that failed, with errno set.
 */
const char *spawn(char **fields, bool with_input, const struct rlimit *descriptor_limit,
                  struct spawned *spawned);
