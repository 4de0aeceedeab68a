/*
 * Declares the tasks of the rank program. Each runs on every rank, between MPI_Init and
 * MPI_Finalize.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/histogram.h"

void task_pingpong(void);
void task_stream(void);
void task_links(void);
void task_collective(void);
void task_nbody(void);
void task_waitany(void);
void task_lifecycle(void);
void task_kill(void);
void task_wireup(void);

/* Sends a checked message to the next rank, and receives one from the previous rank. */
void ring_pass(size_t bytes, int64_t number);

/* Does the same with the ranks that are `distance` ahead and behind. */
void ring_pass_across(int distance, size_t bytes, int64_t number);

/* On the lower rank, this records each one-way time and returns their mean in nanoseconds. */
double pingpong_with_peer(int peer, size_t bytes, struct histogram *one_way);

/*
 * Returns the messages per second from one rank to another. This rank keeps in step with `partner`,
 * which is the peer or ANY_PEER.
 */
double stream_between(int from, int to, int partner, size_t bytes, struct histogram *delivery);

/* Removes what an ended job has left on this host. It runs without MPI_Init. */
void clean_up_host(char **options);
