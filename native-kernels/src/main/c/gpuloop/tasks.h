/*
 * Declares the timed loops of shakedown-gpu. Each starts with a current context, and checks all the
 * data that it moves.
 */
#pragma once

#include <stdint.h>

#include "gpu/device.h"

void task_launch(struct gpu *gpu, char **options);
void task_copy(struct gpu *gpu, char **options);
void task_ipc_owner(struct gpu *gpu, char **options);
void task_ipc_peer(struct gpu *gpu, char **options);

/*
 * Ends the set-up, after which only heartbeats are printed. Returns the time at which the window
 * ends.
 */
int64_t window_start(char **options);

/* Sends a heartbeat. Returns false once the window has ended or the program must finish. */
bool window_continues(int64_t end);

/* Allocates pinned memory for a payload of this size. */
uint64_t *pinned_allocate(size_t bytes);
