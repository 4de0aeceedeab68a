/* Declares the n-body functions that Simulation.java binds. */
#pragma once

#include <stdint.h>

struct simulation;

/* Returns NULL, with errno set, on failure. */
struct simulation *nbody_create(int count, int fp64, const char *isa, int symmetric, int threads,
                                int pinned, int64_t seed);

void nbody_step(struct simulation *simulation);

/* Evaluates the forces just as a step does, and returns their error. */
double nbody_error(struct simulation *simulation, int samples);

double nbody_tolerance(const struct simulation *simulation);

void nbody_read(const struct simulation *simulation, int field, double *values);

void nbody_write(struct simulation *simulation, int field, const double *values);

void nbody_free(struct simulation *simulation);

/*
 * Runs multiply-adds and returns how many flops it did, or -1 if this CPU lacks the instruction
 * set.
 */
int64_t nbody_peak(const char *isa, int fp64, int64_t rounds);
