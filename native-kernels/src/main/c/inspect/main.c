/*
 * shakedown-inspect PID
 *
 * This program prints what /proc says about a process, as "key: value" lines, without disturbing
 * it. It is a separate program because some of those reads block for as long as the process is
 * stuck in a driver. Those reads come last and every line is flushed, so the output is still useful
 * if the program is killed.
 */
#include <dirent.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/options.h"
#include "common/rank.h"
#include "inspect/sockets.h"

#define SAMPLE_INTERVAL (10 * MILLISECOND)

enum { SAMPLES = 10, MAX_THREADS = 1024, MAX_SEGMENTS = 256, MAX_COMMAND_LENGTH = 2048 };

static pid_t pid;

struct stat_line {
  char name[64];
  char state;
  pid_t parent;
  unsigned long long started; /* It counts clock ticks since boot. */
};

static FILE *open_proc(pid_t thread, const char *file) {
  char path[96];
  snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, thread, file);
  return fopen(path, "r");
}

/* Reads the file as one line. Returns NULL, or the reason why it cannot. */
static const char *read_proc(pid_t thread, const char *file, char *text, size_t size) {
  FILE *input = open_proc(thread, file);
  if (input == NULL) return strerror(errno);
  size_t length = fread(text, 1, size - 1, input);
  const char *failure = ferror(input) ? strerror(errno) : NULL;
  fclose(input);
  for (size_t i = 0; i < length; i++) {
    if ((unsigned char)text[i] < ' ') text[i] = ' ';
  }
  text[length] = '\0';
  return failure;
}

static bool read_stat(pid_t thread, struct stat_line *stat) {
  char text[1024];
  if (read_proc(thread, "stat", text, sizeof text) != NULL) return false;
  char *open = strchr(text, '(');
  char *close = strrchr(text, ')');
  if (open == NULL || close == NULL) return false;
  snprintf(stat->name, sizeof stat->name, "%.*s", (int)(close - open - 1), open + 1);
  return sscanf(close,
                ") %c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %llu",
                &stat->state, &stat->parent, &stat->started) == 3;
}

static void print_proc(const char *key, const char *file) {
  char text[MAX_COMMAND_LENGTH];
  const char *failure = read_proc(pid, file, text, sizeof text);
  if (failure == NULL) {
    printf("%s: %s\n", key, text);
  } else {
    printf("note: cannot read its %s: %s\n", key, failure);
  }
}

static void print_age(const struct stat_line *stat) {
  struct timespec now;
  if (clock_gettime(CLOCK_BOOTTIME, &now) < 0) return;
  double started = (double)stat->started / (double)sysconf(_SC_CLK_TCK);
  printf("age: %.2f s\n", (double)now.tv_sec + (double)now.tv_nsec / 1e9 - started);
}

/*
 * Judges activity by how often a thread is runnable. CPU time would mislead, since a spinning
 * thread gets little of it on a busy host.
 */
static void print_activity(void) {
  static pid_t threads[MAX_THREADS];
  static int runnable[MAX_THREADS];
  char path[64];
  int count = 0, busiest = 0;
  snprintf(path, sizeof path, "/proc/%d/task", pid);
  DIR *tasks = opendir(path);
  if (tasks == NULL) return;
  for (struct dirent *task; count < MAX_THREADS && (task = readdir(tasks)) != NULL;) {
    if (atoi(task->d_name) > 0) threads[count++] = atoi(task->d_name);
  }
  closedir(tasks);
  for (int sample = 0; sample < SAMPLES; sample++) {
    clock_sleep_until(clock_now() + SAMPLE_INTERVAL);
    for (int i = 0; i < count; i++) {
      struct stat_line stat;
      if (read_stat(threads[i], &stat) && stat.state == 'R') runnable[i]++;
      if (runnable[i] > runnable[busiest]) busiest = i;
    }
  }
  bool spins = runnable[busiest] >= SAMPLES - 1;
  printf("threads: %d\nactivity: %s, runnable in %d of %d samples\n", count,
         spins ? "spins" : "sleeps", runnable[busiest], SAMPLES);
  if (spins) printf("spinning thread: %d\n", threads[busiest]);
}

/* Prints the MPI rank. Nothing else of the environment is printed, since it may hold secrets. */
static void print_rank(void) {
  size_t best_variable = RANK_VARIABLE_COUNT;
  size_t size = 0;
  int rank = -1;
  bool in_slurm_step = false;
  char *variable = NULL;
  FILE *environment = open_proc(pid, "environ");
  if (environment == NULL) {
    printf("note: cannot read its MPI rank: %s\n", strerror(errno));
    return;
  }
  while (getdelim(&variable, &size, '\0', environment) > 0) {
    in_slurm_step |= option_value(variable, "SLURM_STEP_ID") != NULL;
    for (size_t i = 0; i < best_variable; i++) {
      const char *value = option_value(variable, rank_variables[i]);
      if (value == NULL) continue;
      rank = atoi(value);
      best_variable = i;
    }
  }
  free(variable);
  fclose(environment);
  /* Slurm also numbers a batch script, which is not a rank. */
  if (rank < 0 || (!in_slurm_step && strcmp(rank_variables[best_variable], "SLURM_PROCID") == 0)) {
    return;
  }
  printf("rank: %d (%s)\n", rank, rank_variables[best_variable]);
}

/*
 * A handler runs with only its own signal blocked. A thread that blocks more is not in a handler.
 */
static void print_handled_signal(void) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGABRT};
  char status[4096];
  if (read_proc(pid, "status", status, sizeof status) != NULL) return;
  const char *field = strstr(status, "SigBlk:");
  if (field == NULL) return;
  unsigned long long blocked = strtoull(field + strlen("SigBlk:"), NULL, 16);
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
    if (blocked == 1ULL << (faults[i] - 1)) printf("handling signal: %d\n", faults[i]);
  }
}

static void print_segments(void) {
  char line[1024], name[256];
  FILE *maps = open_proc(pid, "maps");
  for (int count = 0; maps != NULL && count < MAX_SEGMENTS && fgets(line, sizeof line, maps);) {
    const char *path = strstr(line, " /dev/shm/");
    if (path != NULL && !strstr(path, "(deleted)") && sscanf(path, " /dev/shm/%255s", name) == 1) {
      printf("segment: %s\n", name);
      count++;
    }
  }
  if (maps != NULL) fclose(maps);
}

int main(int argc, char **argv) {
  struct stat_line stat;
  setvbuf(stdout, NULL, _IOLBF, 0);
  pid = argc == 2 ? atoi(argv[1]) : 0;
  if (!read_stat(pid, &stat)) {
    puts("note: it ended before it could be inspected");
    return EXIT_SUCCESS;
  }
  printf("name: %s\nparent: %d\nstate: %c\n", stat.name, stat.parent, stat.state);
  print_age(&stat);
  print_proc("wchan", "wchan");
  print_activity();
  print_handled_signal();
  print_proc("kernel stack", "stack");
  sockets_print(pid);
  print_proc("command", "cmdline");
  print_rank();
  print_segments();
  return EXIT_SUCCESS;
}
