/* The timed loops of shakedown-gpu. Each is given a current context, and checks all that it moves.
 */
#pragma once

#include <stdint.h>

#include "gpu/device.h"

void task_launch(struct gpu *gpu, char **options);
void task_copy(struct gpu *gpu, char **options);
void task_ipc_owner(struct gpu *gpu, char **options);
void task_ipc_peer(struct gpu *gpu, char **options);

/* Ends the set-up, after which nothing is printed but heartbeats. Returns when the window ends. */
int64_t window_start(char **options);

/* Reports a piece of work as done. False once the window has ended, or the program is to finish. */
bool window_continues(int64_t end);

/* Pinned, and with room for a payload of that size. */
uint64_t *pinned_allocate(size_t bytes);
