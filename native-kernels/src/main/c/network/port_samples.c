/* Samples the ports in use, within a small budget of CPU time. */
#include "network/port_samples.h"

#include <poll.h>
#include <stdio.h>

#include "common/announce.h"
#include "common/clock.h"
#include "common/options.h"
#include "network/descriptors.h"
#include "network/holders.h"
#include "network/socket_counts.h"
#include "network/table.h"

/* Each budget is 1% of one core. A little of it can be saved up for a burst. */
#define CPU_SHARE_DIVISOR 100
#define MAX_SAVED_CPU_TIME (20 * MILLISECOND)

/*
 * The gap between announcements is this fraction of the time so far, which makes about 2,000 in a
 * day. Of the samples within one gap, the one with the most ports is announced.
 */
#define GAP_DIVISOR 200

struct sample {
  int in_use, listening;
  char text[512]; /* It is empty if there is no sample. */
};

struct cpu_budget {
  int64_t saved_ns, updated_at;
};

/*
 * The budgets are separate, so that walking a thousand processes does not stop the socket counts.
 */
static struct cpu_budget socket_budget, process_budget;
static pid_t warden;
static struct sample pending;

static int64_t cpu_time(void) {
  struct timespec used;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return used.tv_sec * SECOND + used.tv_nsec;
}

static bool has_time_left(struct cpu_budget *budget) {
  int64_t now = clock_now();
  int64_t saved_ns = budget->saved_ns + (now - budget->updated_at) / CPU_SHARE_DIVISOR;
  *budget = (struct cpu_budget){saved_ns < MAX_SAVED_CPU_TIME ? saved_ns : MAX_SAVED_CPU_TIME, now};
  return budget->saved_ns > 0;
}

/* Unless the sample is full, it may reuse the descriptors and the holder of an earlier one. */
static bool take_sample(struct sample *sample, bool full) {
  static struct descriptors descriptors;
  static struct holder top_holder;
  static const char *const kinds[SOCKET_KINDS] = {"established", "listen", "time_wait",
                                                  "close_wait", "other"};
  int64_t at = clock_now();
  int64_t before = cpu_time();
  if (!count_sockets()) return false;
  int64_t after_sockets = cpu_time();
  bool crowded = 2 * socket_counts.in_use >= socket_counts.range.count;
  bool reads_processes = full || has_time_left(&process_budget);
  if (reads_processes) descriptors = descriptors_count(warden);
  if (full) {
    top_holder = holders_find();
  } else if (!crowded) {
    top_holder = (struct holder){0};
  } else if (reads_processes || top_holder.ports == 0) {
    top_holder = holders_find_quickly();
  }
  if (!full) {
    socket_budget.saved_ns -= after_sockets - before;
    process_budget.saved_ns -= cpu_time() - after_sockets;
  }
  *sample = (struct sample){.in_use = socket_counts.in_use, .listening = socket_counts.listening};
  char *end = sample->text;
  end +=
      sprintf(end, "taken=%lld range=%d in_use=%d listening=%d block=%d block_start=%d",
              (long long)at, socket_counts.range.count, socket_counts.in_use,
              socket_counts.listening, socket_counts.longest_run, socket_counts.longest_run_start);
  for (int ipv6 = 0; ipv6 < 2; ipv6++) {
    for (int kind = 0; kind < SOCKET_KINDS; kind++) {
      end +=
          sprintf(end, " %s_v%d=%d", kinds[kind], ipv6 ? 6 : 4, socket_counts.sockets[ipv6][kind]);
    }
  }
  sprintf(end, " descriptors=%ld fullest_descriptors=%ld fullest_limit=%ld held=%d holder=%s",
          descriptors.total, descriptors.nearest_count, descriptors.nearest_limit, top_holder.ports,
          top_holder.name);
  return true;
}

static void announce_pending(void) {
  if (pending.text[0] != '\0') announce_sample("%s", pending.text);
  pending = (struct sample){0};
}

static void answer_look(const char *name) {
  announce_pending();
  if (take_sample(&pending, true)) {
    announce_pending();
    holders_announce();
  }
  announce_text("looked", "%s", name);
  announce_idle();
}

static void sample_if_due(int64_t max_gap_ns) {
  static int64_t began, last_sample, last_announced;
  int64_t now = clock_now();
  if (began == 0) began = now;
  struct sample fresh;
  if (has_time_left(&socket_budget) && (tcp_table_changed() || now - last_sample >= SECOND) &&
      take_sample(&fresh, false)) {
    last_sample = now;
    if (fresh.in_use + fresh.listening >= pending.in_use + pending.listening) pending = fresh;
  }
  int64_t gap = (now - began) / GAP_DIVISOR;
  if (pending.text[0] != '\0' && now - last_announced >= (gap < max_gap_ns ? gap : max_gap_ns)) {
    last_announced = now;
    announce_pending();
    announce_idle();
  }
}

void sample_ports(char **options) {
  int interval_ms = (int)(option_number(options, "every", 0) / MILLISECOND);
  warden = (pid_t)option_number(options, "warden", 0);
  setvbuf(stdin, NULL, _IONBF, 0); /* With no buffer, poll sees all unread input. */
  bool samples_ends = option_number(options, "ends", 0) != 0;
  if (samples_ends) count_sockets(); /* This notes the ports that listened before the test. */
  announce_text("looked", "never");
  announce_idle();
  for (;;) {
    char line[64], name[32];
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    int ready = poll(&input, 1, interval_ms > 0 ? interval_ms : -1);
    if (ready == 0) sample_if_due(option_number(options, "gap", NEVER));
    if (ready <= 0) continue;
    if (fgets(line, sizeof line, stdin) == NULL) break;
    if (sscanf(line, "look %31s", name) == 1) answer_look(name);
  }
  announce_pending();
  if (samples_ends && take_sample(&pending, false)) announce_pending();
}
