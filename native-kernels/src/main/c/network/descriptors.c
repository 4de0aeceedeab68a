/* Walks the process tree in /proc, and counts each process's descriptors. */
#include "network/descriptors.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { COMMAND_DEPTH = 2, MAX_DEPTH = 64 };

static void add_process(pid_t pid, struct descriptors *sum) {
  char path[64];
  struct rlimit limit;
  long count = 0;
  snprintf(path, sizeof path, "/proc/%d/fd", pid);
  DIR *folder = opendir(path);
  if (folder == NULL) return;
  for (struct dirent *entry; (entry = readdir(folder)) != NULL;) count += entry->d_name[0] != '.';
  closedir(folder);
  sum->total += count;
  if (prlimit(pid, RLIMIT_NOFILE, NULL, &limit) == 0 &&
      count * sum->nearest_limit >= sum->nearest_count * (long)limit.rlim_cur) {
    sum->nearest_count = count;
    sum->nearest_limit = (long)limit.rlim_cur;
  }
}

/* The kernel lists a child under the thread that started it. */
static void add_tree(pid_t pid, int depth, struct descriptors *sum) {
  char path[64];
  if (pid == getpid() || depth == MAX_DEPTH) return;
  if (depth >= COMMAND_DEPTH) add_process(pid, sum);
  snprintf(path, sizeof path, "/proc/%d/task", pid);
  DIR *threads = opendir(path);
  for (struct dirent *entry; threads != NULL && (entry = readdir(threads)) != NULL;) {
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, atoi(entry->d_name));
    FILE *children = entry->d_name[0] == '.' ? NULL : fopen(path, "re");
    for (pid_t child; children != NULL && fscanf(children, "%d", &child) == 1;) {
      add_tree(child, depth + 1, sum);
    }
    if (children != NULL) fclose(children);
  }
  if (threads != NULL) closedir(threads);
}

struct descriptors descriptors_count(pid_t warden) {
  struct descriptors sum = {0};
  add_tree(warden, 0, &sum);
  return sum;
}
