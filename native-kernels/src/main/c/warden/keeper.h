/*
 * A keeper is the parent of one command and, as a subreaper, of every orphan that the command
 * leaves. It stops them all when it is told to, or when its warden has gone. It exits once it has
 * no children. After a start with stay=1 it waits for another start instead, because forking a
 * keeper costs as much as running a short command.
 */
#pragma once

#include <sys/resource.h>

#include "warden/wire.h"

/* Runs a keeper for this start command. Later commands arrive on standard input. */
_Noreturn void keeper_run(struct command command, const struct rlimit *descriptor_limit);
