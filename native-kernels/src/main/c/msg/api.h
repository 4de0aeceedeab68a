/*
 * Declares the measuring end of a message loop, which MessageLoop.java binds. Unless a comment says
 * otherwise, a function that returns an int returns 0, or -1 after which msg_fault() says what
 * happened.
 */
#pragma once

#include <stdint.h>

struct loop;

void msg_free(struct loop *loop);

/* Returns NULL if memory ran out. */
struct loop *msg_create(int bytes);

/* Returns an outcome, a space and a message. */
const char *msg_fault(const struct loop *loop);

int msg_listen(struct loop *loop, const char *transport);

const char *msg_address(const struct loop *loop);

int msg_accept(struct loop *loop);

/* Starts a schedule of `rate` messages per second. With 0, each is sent as soon as possible. */
void msg_pace(struct loop *loop, int rate);

/* Returns the time at which the next message is due, or NEVER if there is no schedule. */
int64_t msg_next_due(const struct loop *loop);

/* Records half of each round trip, plus all of the time by which its message left late. */
int msg_pingpong(struct loop *loop, int count);

/* Sends one window, whose size the peer knows, and records each message's time to arrive. */
int msg_stream(struct loop *loop, int count);

/* Moves up to `capacity` buckets out of the histogram, and returns how many it moved. */
int msg_take_latencies(struct loop *loop, int64_t *values, int64_t *counts, int capacity);
