/*
 * Keeps the driver's state in files. A context is a locked file, so that it ends with its process
 * however that dies.
 */
#include "emulator/driver.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  XID_PREEMPTIVE_CLEANUP = 45,
  CONTEXT_MIB = 300,
  MPS_SERVER_MIB = 26,
  PID_FROM_OUTSIDE = 1 << 22, /* No process here can have this pid. */
};

struct context {
  unsigned pid;
  unsigned long namespace;
  unsigned mib;
};

static int lock_node(void) {
  int lock = node_open("settings", O_RDONLY);
  if (flock(lock, LOCK_EX) < 0) abort();
  return lock;
}

/* Returns whether a live process holds the context. If not, it removes the context's file. */
static bool is_held(int folder, const char *name, struct device_id id) {
  char busy = 0;
  int context = node_open(name, O_RDONLY);
  bool held = flock(context, LOCK_SH | LOCK_NB) < 0;
  if (!held) {
    if (read(context, &busy, 1) == 1 && busy) driver_raise(id, XID_PREEMPTIVE_CLEANUP);
    unlinkat(folder, name, 0);
  }
  close(context);
  return held;
}

static unsigned long own_namespace(void) {
  struct stat link;
  return stat("/proc/self/ns/pid", &link) == 0 ? link.st_ino : 0;
}

/* A sandbox makes the calls of all its processes itself, so the driver sees only its pid 1. */
static void add_user(struct users *users, struct context context, unsigned *pids, unsigned room) {
  users->contexts++;
  users->bytes += (uint64_t)context.mib << 20;
  if (context.namespace != own_namespace() && node_setting("driver") != 418) return;
  if (users->listed < room) pids[users->listed] = node_setting("sandbox") ? 1 : context.pid;
  users->listed++;
}

static struct users list_users(struct device_id id, unsigned *pids, unsigned room) {
  struct users users = {0};
  struct context context;
  struct device_id owner_device;
  DIR *folder = fdopendir(node_open(".", O_RDONLY));
  for (struct dirent *entry; (entry = readdir(folder)) != NULL;) {
    if (sscanf(entry->d_name, "context.%d.%d.%u.%lu.%u", &owner_device.gpu, &owner_device.mig,
               &context.pid, &context.namespace, &context.mib) != 5) {
      continue;
    }
    if (!is_held(dirfd(folder), entry->d_name, owner_device)) continue;
    if (owner_device.gpu != id.gpu || (id.mig != WHOLE_GPU && owner_device.mig != id.mig)) continue;
    add_user(&users, context, pids, room);
  }
  closedir(folder);
  if (node_gpu_has_fault(id.gpu, "hidden-tenant")) {
    add_user(&users, (struct context){PID_FROM_OUTSIDE, 0, CONTEXT_MIB}, pids, room);
  }
  if (node_gpu_has_fault(id.gpu, "hidden-mps-server")) {
    add_user(&users, (struct context){PID_FROM_OUTSIDE, 0, MPS_SERVER_MIB}, pids, room);
  }
  return users;
}

struct users driver_users(struct device_id id, unsigned *pids, unsigned room) {
  int lock = lock_node();
  struct users users = list_users(id, pids, room);
  close(lock);
  return users;
}

int driver_attach(struct device_id id) {
  static int serial;
  char name[96];
  bool is_server = strcmp(program_invocation_short_name, "nvidia-cuda-mps-server") == 0;
  int lock = lock_node();
  int attachment = -1;
  if (list_users(id, NULL, 0).contexts == 0 || !node_setting("exclusive")) {
    snprintf(name, sizeof name, "context.%d.%d.%d.%lu.%d.%d", id.gpu, id.mig, getpid(),
             own_namespace(), is_server ? MPS_SERVER_MIB : CONTEXT_MIB, serial++);
    attachment = node_open(name, O_WRONLY | O_CREAT);
    if (flock(attachment, LOCK_EX) < 0) abort();
  }
  close(lock);
  return attachment;
}

void driver_set_busy(int attachment, bool busy) {
  if (pwrite(attachment, &(char){busy}, 1, 0) != 1) abort();
}

void driver_raise(struct device_id id, int xid) {
  struct event event = {id, xid};
  int log = node_open("events", O_WRONLY | O_CREAT | O_APPEND);
  if (write(log, &event, sizeof event) != sizeof event) abort();
  close(log);
}

bool driver_event(long number, struct event *event) {
  int log = node_open("events", O_RDONLY | O_CREAT);
  bool found = pread(log, event, sizeof *event, number * (off_t)sizeof *event) == sizeof *event;
  close(log);
  return found;
}
