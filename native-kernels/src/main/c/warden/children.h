/*
 * Lists and signals a process's own children. The warden and the keepers signal nothing else,
 * because the pid of an unreaped child cannot have been reused.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct pids {
  pid_t *items;
  size_t count;
  size_t capacity;
};

void pids_add(struct pids *pids, pid_t pid);
bool pids_contain(const struct pids *pids, pid_t pid);
void pids_remove(struct pids *pids, pid_t pid);

/* Makes this process adopt the orphans below it. Returns a descriptor that reads SIGCHLD. */
int become_subreaper(void);

/* Reads all pending signals from that descriptor. */
void drain_sigchld(int fd);

/* Replaces the list's contents with this process's children. */
void list_children(struct pids *children);

/* Signals a child, and its whole process group if it leads one. */
void signal_child(pid_t child, int signal);

/* Reads a process's name and returns its length, which is 0 if the process has gone. */
size_t process_name(pid_t pid, char *name, size_t size);
