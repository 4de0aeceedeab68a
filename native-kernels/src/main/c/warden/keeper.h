/*
 * A keeper is the parent of one command and, as a subreaper, of every orphan that it leaves. It
 * stops them all when it is told to or its warden is gone. With no child left it exits or, after a
 * start with stay=1, waits for another start: forking a keeper costs as much as a short command.
 */
#pragma once

#include <sys/resource.h>

#include "warden/wire.h"

/* Takes the start command. Later commands arrive on standard input. */
_Noreturn void keeper_run(struct command command, const struct rlimit *descriptor_limit);
