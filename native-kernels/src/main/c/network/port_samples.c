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

/* A budget is one part in so many of one core, of which a little may be saved up for a burst. */
#define THRIFT 100
#define MAX_SAVED (20 * MILLISECOND)

/* As time goes on, only the fullest of several samples is announced: about 2,000 in a day. */
#define THINNING 200

struct sample {
  int in_use, listening;
  char text[512]; /* empty for none */
};

struct budget {
  int64_t saved, since;
};

/* Apart, so that walking a thousand processes does not keep their sockets from being counted. */
static struct budget for_sockets, for_processes;
static pid_t warden;
static struct sample pending;

static int64_t cpu_time(void) {
  struct timespec used;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return used.tv_sec * SECOND + used.tv_nsec;
}

static bool affords(struct budget *budget) {
  int64_t now = clock_now(), saved = budget->saved + (now - budget->since) / THRIFT;
  *budget = (struct budget){saved < MAX_SAVED ? saved : MAX_SAVED, now};
  return budget->saved > 0;
}

/* Unless it is to be whole, what takes a look at processes may be that of an earlier sample. */
static bool take(struct sample *sample, bool whole) {
  static struct descriptors open;
  static struct holder most;
  static const char *const kinds[SOCKET_KINDS] = {"established", "listen", "time_wait",
                                                  "close_wait", "other"};
  int64_t at = clock_now(), before = cpu_time();
  if (!count_sockets()) return false;
  int64_t between = cpu_time();
  bool crowded = 2 * socket_counts.in_use >= socket_counts.range.count,
       looks = whole || affords(&for_processes);
  if (looks) open = descriptors_count(warden);
  if (whole || !crowded || looks || most.ports == 0)
    most = whole ? holders_find() : crowded ? holders_first() : (struct holder){0};
  if (!whole) for_sockets.saved -= between - before, for_processes.saved -= cpu_time() - between;
  *sample = (struct sample){.in_use = socket_counts.in_use, .listening = socket_counts.listening};
  char *end = sample->text;
  end += sprintf(end, "taken=%lld range=%d in_use=%d listening=%d block=%d block_start=%d",
                 (long long)at, socket_counts.range.count, socket_counts.in_use,
                 socket_counts.listening, socket_counts.block, socket_counts.block_start);
  for (int ipv6 = 0; ipv6 < 2; ipv6++) {
    for (int kind = 0; kind < SOCKET_KINDS; kind++)
      end +=
          sprintf(end, " %s_v%d=%d", kinds[kind], ipv6 ? 6 : 4, socket_counts.sockets[ipv6][kind]);
  }
  sprintf(end, " descriptors=%ld fullest_descriptors=%ld fullest_limit=%ld held=%d holder=%s",
          open.total, open.fullest, open.limit, most.ports, most.name);
  return true;
}

static void announce_pending(void) {
  if (pending.text[0] != '\0') announce_sample("%s", pending.text);
  pending = (struct sample){0};
}

static void look(const char *name) {
  announce_pending();
  if (take(&pending, true)) announce_pending(), holders_announce();
  announce_text("looked", "%s", name);
  announce_idle();
}

static void sample_if_due(int64_t longest_gap) {
  static int64_t began, last_sample, last_announced;
  int64_t now = clock_now();
  if (began == 0) began = now;
  struct sample fresh;
  if (affords(&for_sockets) && (table_changed() || now - last_sample >= SECOND) &&
      take(&fresh, false)) {
    last_sample = now;
    if (fresh.in_use + fresh.listening >= pending.in_use + pending.listening) pending = fresh;
  }
  int64_t gap = (now - began) / THINNING;
  if (pending.text[0] != '\0' && now - last_announced >= (gap < longest_gap ? gap : longest_gap)) {
    last_announced = now;
    announce_pending();
    announce_idle();
  }
}

void sample_ports(char **options) {
  int every = (int)(option_number(options, "every", 0) / MILLISECOND);
  warden = (pid_t)option_number(options, "warden", 0);
  setvbuf(stdin, NULL, _IONBF, 0); /* so that poll sees all that is unread */
  bool ends = option_number(options, "ends", 0) != 0;
  if (ends) count_sockets(); /* of the ports that listened before the test */
  announce_text("looked", "never");
  announce_idle();
  for (char line[64], name[32];;) {
    int ready =
        poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, every > 0 ? every : -1);
    if (ready == 0) sample_if_due(option_number(options, "gap", NEVER));
    if (ready <= 0) continue;
    if (fgets(line, sizeof line, stdin) == NULL) break;
    if (sscanf(line, "look %31s", name) == 1) look(name);
  }
  announce_pending();
  if (ends && take(&pending, false)) announce_pending();
}
