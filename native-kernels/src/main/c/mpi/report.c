/* The reporter goes on while the rank hangs, perhaps inside malloc, so it takes no lock. */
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

enum { MAX_LINE_LENGTH = 1000, MAX_PEERS_NAMED = 8, RANKS_AT_FULL_PULSE = 128 };

volatile struct doing doing = {.peer = NOBODY};

static volatile int own_rank = NOBODY;
static const char *volatile own_phase = "init";
static volatile sig_atomic_t crashed;
static struct sigaction library_handlers[NSIG];
static int64_t pulse;

/* In one write, so that the launcher does not mix it with another rank's line. */
__attribute__((format(printf, 1, 2))) static void say(const char *format, ...) {
  char line[MAX_LINE_LENGTH] = ANNOUNCE_PREFIX;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line + strlen(line), sizeof line - strlen(line) - 1, format, arguments);
  va_end(arguments);
  size_t length = strlen(line);
  line[length++] = '\n';
  while (write(STDOUT_FILENO, line, length) < 0 && errno == EINTR) continue;
}

static void beat(void) {
  say("beat rank.%d %s %" PRId64, own_rank, own_phase, doing.messages);
}

static void list_peers(char *text) {
  const volatile int *peers = doing.peers != NULL ? doing.peers : &doing.peer;
  int count = peers == &doing.peer ? 1 : doing.peer_count, named[MAX_PEERS_NAMED], found = 0;
  strcpy(text, "-");
  for (int i = 0; i < count && found < MAX_PEERS_NAMED; i++) {
    int peer = peers[i];
    bool known = peer == NOBODY;
    for (int earlier = 0; earlier < found; earlier++) known |= named[earlier] == peer;
    if (known) continue;
    if (found > 0) *text++ = ',';
    text += peer == ANYBODY ? sprintf(text, "any") : sprintf(text, "%d", peer);
    named[found++] = peer;
  }
}

static void describe_wait(char text[MAX_LINE_LENGTH]) {
  char peers[12 * MAX_PEERS_NAMED], unanswered[RESOURCE_LIST_BYTES];
  const char *call = crashed ? "handler" : doing.call;
  list_peers(peers);
  rank_unanswered(unanswered);
  snprintf(text, MAX_LINE_LENGTH, "%s %" PRId64 " %s %s %s", own_phase, doing.messages,
           call == NULL ? "-" : call, peers, unanswered);
}

/* A beat goes out only for work that was done. A note is no progress. */
static void *keep_reporting(void *unused) {
  char noted[MAX_LINE_LENGTH] = "", wait[MAX_LINE_LENGTH];
  for (int64_t seen = 0;;) {
    clock_sleep_until(clock_now() + pulse);
    int64_t work = doing.messages + doing.chores;
    if (work != seen) {
      seen = work;
      noted[0] = '\0';
      beat();
    } else if (describe_wait(wait), strcmp(wait, noted) != 0) {
      say("note rank.%d %s", own_rank, strcpy(noted, wait));
    }
  }
  return unused;
}

static void on_crash(int signal, siginfo_t *information, void *context) {
  const struct sigaction *next = &library_handlers[signal];
  const char *call = doing.call;
  if (!crashed)
    beat(), say("note signal.%d %d %s %s", own_rank, signal, own_phase, call ? call : "-");
  crashed = true;
  if (next->sa_handler == SIG_DFL || next->sa_handler == SIG_IGN) {
    raise(signal);
  } else if (next->sa_flags & SA_SIGINFO) {
    next->sa_sigaction(signal, information, context);
  } else {
    next->sa_handler(signal);
  }
}

static void introduce(void) {
  char host[256] = "", addresses[RESOURCE_LIST_BYTES];
  gethostname(host, sizeof host - 1);
  rank_addresses(addresses);
  report_value("host", "%s %s", host, addresses);
  if (getenv("PMIX_SERVER_TMPDIR") != NULL)
    report_value("session", "%s", getenv("PMIX_SERVER_TMPDIR"));
  beat();
}

void report_start(int ranks) {
  pthread_t reporter;
  sigset_t all, before;
  own_rank = rank_from_launcher();
  if (own_rank != NOBODY) introduce();
  pulse = (ranks <= RANKS_AT_FULL_PULSE ? 250 : 1000) * MILLISECOND;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  int error = pthread_create(&reporter, NULL, keep_reporting, NULL);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (error != 0) report_fault("error", "cannot start a thread: %s", strerror(error));
}

void report_joined(int rank) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
  struct sigaction ours = {.sa_sigaction = on_crash,
                           .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND | SA_ONSTACK)};
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
    sigaction(faults[i], &ours, &library_handlers[faults[i]]);
  }
  char segments[RESOURCE_LIST_BYTES];
  if (own_rank != rank) own_rank = rank, introduce();
  rank_segments(segments);
  report_value("segments", "%s", segments);
}

void report_phase(const char *phase) {
  own_phase = phase;
  doing.chores++;
  beat();
}

void report_value(const char *name, const char *format, ...) {
  char text[MAX_LINE_LENGTH];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  say("value %s.%d %s", name, own_rank, text);
}

void report_fault(const char *outcome, const char *format, ...) {
  char text[MAX_LINE_LENGTH];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  for (char *end; (end = strchr(text, '\n')) != NULL;) *end = ' ';
  beat();
  say("fault %s %s", outcome, text);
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
