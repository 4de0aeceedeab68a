/* What a kernel driver would know: who has a context where, and which errors have happened. */
#pragma once

#include "emulator/node.h"

enum { EVENT_LOST = -1, EVENT_ECC = 0 }; /* any other event is an Xid */

struct event {
  struct device_id id;
  int xid;
};

/* Registers a context until the returned descriptor closes. Negative if the GPU is taken. */
int driver_attach(struct device_id id);

/* A process that dies while it is busy causes Xid 45. */
void driver_set_busy(int attachment, bool busy);

/* Who has a context on a unit, or on any part of it. */
struct users {
  unsigned contexts;
  unsigned listed; /* without those of other PID namespaces, which new drivers leave out */
  uint64_t bytes;
};

/* Also gives the pids of those that are listed, as far as there is room. */
struct users driver_users(struct device_id id, unsigned *pids, unsigned room);

void driver_raise(struct device_id id, int xid);

/* Reads the event with this number, counted from 0. False if there is none yet. */
bool driver_event(long number, struct event *event);
