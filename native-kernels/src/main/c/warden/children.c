/* Finds children through /proc, and keeps lists of pids. */
#include "warden/children.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "warden/wire.h"

void pids_add(struct pids *pids, pid_t pid) {
  if (pids->count == pids->capacity) {
    pids->capacity = 2 * pids->capacity + 8;
    pids->items = realloc(pids->items, pids->capacity * sizeof *pids->items);
    if (pids->items == NULL) die("realloc");
  }
  pids->items[pids->count++] = pid;
}

bool pids_contain(const struct pids *pids, pid_t pid) {
  for (size_t i = 0; i < pids->count; i++) {
    if (pids->items[i] == pid) return true;
  }
  return false;
}

void pids_remove(struct pids *pids, pid_t pid) {
  for (size_t i = 0; i < pids->count; i++) {
    if (pids->items[i] == pid) pids->items[i] = pids->items[--pids->count];
  }
}

int become_subreaper(void) {
  sigset_t child;
  sigemptyset(&child);
  sigaddset(&child, SIGCHLD);
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0) return -1;
  return signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK);
}

void drain_sigchld(int fd) {
  struct signalfd_siginfo notice;
  while (read(fd, &notice, sizeof notice) > 0) continue;
}

static size_t read_proc(pid_t pid, const char *file, char *text, size_t size) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", pid, file);
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
  if (fd >= 0) close(fd);
  if (length < 0) length = 0;
  text[length] = '\0';
  return (size_t)length;
}

/* This slow way is for a kernel that was built without CONFIG_PROC_CHILDREN. */
static void scan_proc(struct pids *children) {
  DIR *proc = opendir("/proc");
  if (proc == NULL) die("opendir /proc");
  pid_t self = getpid();
  for (struct dirent *entry; (entry = readdir(proc)) != NULL;) {
    char stat[256];
    pid_t pid = atoi(entry->d_name);
    pid_t parent;
    if (pid <= 0 || read_proc(pid, "stat", stat, sizeof stat) == 0) continue;
    const char *after_name = strrchr(stat, ')');
    if (after_name != NULL && sscanf(after_name, ") %*c %d", &parent) == 1 && parent == self) {
      pids_add(children, pid);
    }
  }
  closedir(proc);
}

void list_children(struct pids *children) {
  char path[64];
  snprintf(path, sizeof path, "/proc/self/task/%d/children", getpid());
  children->count = 0;
  FILE *list = fopen(path, "re");
  if (list == NULL) {
    scan_proc(children);
    return;
  }
  for (pid_t pid; fscanf(list, "%d", &pid) == 1;) pids_add(children, pid);
  fclose(list);
}

void signal_child(pid_t child, int signal) {
  /* A set-uid child may refuse the signal. It is later reported as a survivor. */
  if (child > 1) kill(getpgid(child) == child ? -child : child, signal);
}

size_t process_name(pid_t pid, char *name, size_t size) {
  read_proc(pid, "comm", name, size);
  return strcspn(name, "\n");
}
