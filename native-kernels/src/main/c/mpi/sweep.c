/* Removes the ranks, shared memory and session folder that an MPI job has left on this host. */
#include <dirent.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/announce.h"
#include "common/clock.h"
#include "common/options.h"
#include "common/tree.h"
#include "mpi/tasks.h"

/* A rank is this same program, with the job's random name as its first argument. */
static bool is_rank_of(const char *name, const char *pid) {
  char path[300], command[4096] = "", own_program[4096] = "", their_program[4096] = "";
  snprintf(path, sizeof path, "/proc/%s/exe", pid);
  if (readlink("/proc/self/exe", own_program, sizeof own_program - 1) < 0 ||
      readlink(path, their_program, sizeof their_program - 1) < 0 ||
      strcmp(own_program, their_program) != 0) {
    return false;
  }
  snprintf(path, sizeof path, "/proc/%s/cmdline", pid);
  FILE *file = fopen(path, "re");
  if (file == NULL) return false;
  size_t length = fread(command, 1, sizeof command - 2, file);
  fclose(file);
  if (length == 0) return false;
  const char *their_job = option_value(strchr(command, '\0') + 1, "job");
  return their_job != NULL && strcmp(their_job, name) == 0;
}

/* Returns how many ranks got the signal. */
static int signal_ranks(const char *name, int signal) {
  int count = 0;
  DIR *processes = opendir("/proc");
  for (struct dirent *entry; processes != NULL && (entry = readdir(processes)) != NULL;) {
    if (atoi(entry->d_name) > 0 && is_rank_of(name, entry->d_name)) {
      count += kill(atoi(entry->d_name), signal) == 0;
    }
  }
  if (processes != NULL) closedir(processes);
  return count;
}

static int remove_segments(char **options) {
  char path[512];
  int count = 0;
  for (; *options != NULL; options++) {
    const char *name = option_value(*options, "segment");
    if (name == NULL || strchr(name, '/') != NULL) continue;
    snprintf(path, sizeof path, "/dev/shm/%s", name);
    glob_t found;
    if (glob(path, 0, NULL, &found) != 0) continue;
    for (size_t i = 0; i < found.gl_pathc; i++) count += unlink(found.gl_pathv[i]) == 0;
    globfree(&found);
  }
  return count;
}

/*
 * Returns the path from this host's session=HOST:PATH option, or NULL if the folder is gone. On
 * another host, the same path may belong to another job.
 */
static const char *session_on(const char *host, char **options) {
  for (; *options != NULL; options++) {
    struct stat status;
    const char *value = option_value(*options, "session");
    if (value == NULL || strncmp(value, host, strlen(host)) != 0 || value[strlen(host)] != ':') {
      continue;
    }
    const char *path = value + strlen(host) + 1;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid()) {
      return path;
    }
  }
  return NULL;
}

static void announce_mount(const char *path) {
  char host[256] = "";
  gethostname(host, sizeof host - 1);
  announce_text("mounted", "%s %s", host, path);
}

void clean_up_host(char **options) {
  char host[256] = "";
  const char *job_name = option_text(options, "after", "");
  gethostname(host, sizeof host - 1);
  /* A launcher may end before its last daemon has. */
  for (int tries = 30; tries > 0; tries--) {
    if (signal_ranks(job_name, 0) == 0 && session_on(host, options) == NULL) break;
    clock_sleep_until(clock_now() + 100 * MILLISECOND);
  }
  int ranks = signal_ranks(job_name, SIGKILL);
  int segments = remove_segments(options);
  const char *session = session_on(host, options);
  if (session != NULL) tree_remove(session, announce_mount);
  announce_text("swept", "%s %d %d %d", host, ranks, segments, session != NULL);
}
