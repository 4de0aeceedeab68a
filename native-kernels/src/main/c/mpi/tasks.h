/* The tasks of the rank program. Each runs on every rank, between MPI_Init and MPI_Finalize. */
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

/* Sends a checked message to the next rank, and takes one from the last. */
void ring_pass(size_t bytes, int64_t number);

/* The same, with the ranks that are so far away. */
void ring_pass_across(int distance, size_t bytes, int64_t number);

/* The lower rank records, and gets the mean one-way time in nanoseconds. */
double pingpong_with_peer(int peer, size_t bytes, struct histogram *one_way);

/* Messages a second from one rank to another. `with` is who keeps in step: the peer, or ANYBODY. */
double stream_between(int from, int to, int partner, size_t bytes, struct histogram *delivery);

/* Needs no MPI_Init: removes from this host what a job that has ended left there. */
void clean_up_host(char **options);
