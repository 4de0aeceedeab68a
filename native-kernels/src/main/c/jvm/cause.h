/*
 * Prints the one line that says why the JVM failed. It allocates nothing, since memory may have run
 * out.
 */
#pragma once

/* Takes the cause from `printed`, which it overwrites. If that has none, it prints `otherwise`. */
void cause_print(const char *what_happened, char *printed, const char *otherwise);
