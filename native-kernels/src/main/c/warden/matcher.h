/* Looks for POSIX extended patterns in every line of a child's output, in bounded memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MATCHER_STREAMS = 2 };

/*
 * Starts again, with the patterns of the pattern= fields. Returns NULL, or what is wrong with one.
 */
const char *matcher_open(uint32_t id, char **fields);

/* Reports the first line in which each pattern is found. */
void matcher_add(int stream, const char *bytes, size_t length);

/* Searches the last lines, which have no newline yet. */
void matcher_flush(void);
