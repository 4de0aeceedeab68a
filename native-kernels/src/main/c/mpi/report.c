/*
 * Prints a rank's status lines. The reporter thread must keep working while the rank hangs, perhaps
 * inside malloc, so it takes no lock.
 */
#include "mpi/report.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/announce.h"
#include "common/clock.h"
#include "common/rank.h"
#include "mpi/rank_resources.h"

enum { MAX_LINE_LENGTH = 1000, MAX_LISTED_PEERS = 8, MAX_RANKS_FOR_FAST_REPORTS = 128 };

volatile struct activity activity = {.peer = NO_PEER};

static volatile int own_rank = NO_PEER;
static const char *volatile own_phase = "init";
static volatile sig_atomic_t crashed;
static struct sigaction library_handlers[NSIG];
static int64_t report_interval_ns;

/* The line goes out in one write, so that the launcher does not mix it with another rank's. */
__attribute__((format(printf, 1, 2))) static void print_status(const char *format, ...) {
  char line[MAX_LINE_LENGTH] = ANNOUNCE_PREFIX;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line + strlen(line), sizeof line - strlen(line) - 1, format, arguments);
  va_end(arguments);
  size_t length = strlen(line);
  line[length++] = '\n';
  while (write(STDOUT_FILENO, line, length) < 0 && errno == EINTR) continue;
}

static void print_heartbeat(void) {
  print_status("beat rank.%d %s %" PRId64, own_rank, own_phase, activity.messages);
}

static void list_peers(char *text) {
  const volatile int *peers = activity.peers != NULL ? activity.peers : &activity.peer;
  int count = peers == &activity.peer ? 1 : activity.peer_count;
  int listed[MAX_LISTED_PEERS], found = 0;
  strcpy(text, "-");
  for (int i = 0; i < count && found < MAX_LISTED_PEERS; i++) {
    int peer = peers[i];
    bool skip = peer == NO_PEER;
    for (int earlier = 0; earlier < found; earlier++) skip |= listed[earlier] == peer;
    if (skip) continue;
    if (found > 0) *text++ = ',';
    text += peer == ANY_PEER ? sprintf(text, "any") : sprintf(text, "%d", peer);
    listed[found++] = peer;
  }
}

static void describe_wait(char text[MAX_LINE_LENGTH]) {
  char peers[12 * MAX_LISTED_PEERS], unanswered[RESOURCE_LIST_BYTES];
  const char *call = crashed ? "handler" : activity.call;
  list_peers(peers);
  rank_unanswered_addresses(unanswered);
  snprintf(text, MAX_LINE_LENGTH, "%s %" PRId64 " %s %s %s", own_phase, activity.messages,
           call == NULL ? "-" : call, peers, unanswered);
}

/* Prints a heartbeat only if work was done. Otherwise it prints a note, which is not progress. */
static void *run_reporter(void *unused) {
  char last_wait[MAX_LINE_LENGTH] = "", wait[MAX_LINE_LENGTH];
  for (int64_t seen = 0;;) {
    clock_sleep_until(clock_now() + report_interval_ns);
    int64_t work = activity.messages + activity.other_work;
    if (work != seen) {
      seen = work;
      last_wait[0] = '\0';
      print_heartbeat();
    } else {
      describe_wait(wait);
      if (strcmp(wait, last_wait) != 0) {
        print_status("note rank.%d %s", own_rank, strcpy(last_wait, wait));
      }
    }
  }
  return unused;
}

static void on_crash(int signal, siginfo_t *information, void *context) {
  const struct sigaction *next = &library_handlers[signal];
  const char *call = activity.call;
  if (!crashed) {
    print_heartbeat();
    print_status("note signal.%d %d %s %s", own_rank, signal, own_phase, call ? call : "-");
  }
  crashed = true;
  if (next->sa_handler == SIG_DFL || next->sa_handler == SIG_IGN) {
    raise(signal);
  } else if (next->sa_flags & SA_SIGINFO) {
    next->sa_sigaction(signal, information, context);
  } else {
    next->sa_handler(signal);
  }
}

static void report_host(void) {
  char host[256] = "", addresses[RESOURCE_LIST_BYTES];
  gethostname(host, sizeof host - 1);
  rank_addresses(addresses);
  report_value("host", "%s %s", host, addresses);
  if (getenv("PMIX_SERVER_TMPDIR") != NULL) {
    report_value("session", "%s", getenv("PMIX_SERVER_TMPDIR"));
  }
  print_heartbeat();
}

void report_start(int ranks) {
  pthread_t reporter;
  sigset_t all, before;
  own_rank = rank_from_launcher();
  if (own_rank != NO_PEER) report_host();
  report_interval_ns = (ranks <= MAX_RANKS_FOR_FAST_REPORTS ? 250 : 1000) * MILLISECOND;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  int error = pthread_create(&reporter, NULL, run_reporter, NULL);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (error != 0) report_fault("error", "cannot start a thread: %s", strerror(error));
}

void report_initialized(int rank) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
  struct sigaction ours = {.sa_sigaction = on_crash,
                           .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND | SA_ONSTACK)};
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
    sigaction(faults[i], &ours, &library_handlers[faults[i]]);
  }
  char segments[RESOURCE_LIST_BYTES];
  if (own_rank != rank) {
    own_rank = rank;
    report_host();
  }
  rank_segments(segments);
  report_value("segments", "%s", segments);
}

void report_phase(const char *phase) {
  own_phase = phase;
  activity.other_work++;
  print_heartbeat();
}

void report_value(const char *name, const char *format, ...) {
  char text[MAX_LINE_LENGTH];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  print_status("value %s.%d %s", name, own_rank, text);
}

void report_fault(const char *outcome, const char *format, ...) {
  char text[MAX_LINE_LENGTH];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  for (char *end; (end = strchr(text, '\n')) != NULL;) *end = ' ';
  print_heartbeat();
  print_status("fault %s %s", outcome, text);
  /* A launcher that is taking a job down may drop its output, so Shakedown gets to act first. */
  clock_sleep_until(clock_now() + 2 * SECOND);
  _exit(EXIT_FAILURE);
}

void report_rank_fault(const char *outcome, const char *format, ...) {
  char heading[64], text[MAX_LINE_LENGTH];
  snprintf(heading, sizeof heading, "%s;ranks=%d", outcome, own_rank);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  report_fault(heading, "%s", text);
}
