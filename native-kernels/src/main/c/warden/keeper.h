/*
 * A keeper is the parent of one command and, as a subreaper, of every orphan that it leaves. It
 * exits when it has no child left, and stops them all when it is told to or its warden is gone.
 */
#pragma once

#include <stdint.h>
#include <sys/resource.h>

/* The fields are those of the start command. Later commands arrive on standard input. */
_Noreturn void keeper_run(uint32_t id, char **fields, const struct rlimit *descriptors);
