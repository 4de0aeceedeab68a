/*
 * Manages the folder that holds each trial's TMPDIR. The warden owns it, so that it is removed even
 * if the JVM is killed.
 */
#pragma once

/* Makes a private folder inside the given one and returns its path. */
const char *scratch_create(const char *parent);

/* Removes the folder and all that it holds, except mounts, which it names on standard error. */
void scratch_remove(const char *path);
