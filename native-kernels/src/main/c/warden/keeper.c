#include "warden/keeper.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/faults.h"
#include "common/options.h"
#include "warden/children.h"
#include "warden/listener.h"
#include "warden/matcher.h"
#include "warden/mps_release.h"
#include "warden/spawn.h"
#include "warden/wire.h"

/* The kernel gives no notice of an adoption, so a keeper that is stopping looks this often. */
#define SWEEP_INTERVAL (10 * MILLISECOND)

/* The stages only move forward, and end as soon as no child is left. */
enum stage {
  RUNNING,
  LINGERING,   /* the command has exited, and what it left behind may yet follow */
  ORPHANED,    /* it has not, and is left alone until the JVM has looked at it */
  DRAINING,    /* its input is closed, which asks it to finish */
  RELEASING,   /* terminate_client, for a client of MPS */
  TERMINATING, /* SIGTERM */
  KILLING,     /* SIGKILL */
  GIVEN_UP,
};

static struct keeper {
  uint32_t id;
  pid_t pid; /* 0 once reaped */
  int input;
  int commands;
  enum stage stage;
  int64_t stage_ends;
  int64_t lengths[GIVEN_UP + 1];
  int trigger_signal;
  int64_t trigger_delay; /* negative when there is no trigger, or it has fired */
  const char *release;   /* the program for that stage, or NULL */
  pid_t releaser;
  bool released;
  bool abandoned;    /* it hung before it had any work, so a signal is no cause for a warning */
  struct event gone; /* with the usage of all that it has reaped */
  struct pids children;
  struct pids terminated;
} keeper;

static struct listener listener;

static void close_input(void) {
  if (keeper.input >= 0) close(keeper.input);
  keeper.input = -1;
}

static void enter(enum stage stage) {
  if (stage <= keeper.stage) return;
  keeper.stage = stage;
  keeper.stage_ends = stage == ORPHANED ? NEVER : clock_now() + keeper.lengths[stage];
  close_input();
  if (stage == RELEASING) {
    if (keeper.release != NULL && keeper.pid != 0)
      keeper.releaser = mps_release_start(keeper.release, keeper.pid);
    if (keeper.releaser == 0) enter(TERMINATING);
  }
  if (stage == TERMINATING && keeper.release != NULL && keeper.pid != 0 && !keeper.released &&
      !keeper.abandoned) {
    fprintf(
        stderr,
        "shakedown: MPS client %d neither finished nor could be terminated, so it gets a signal; "
        "its server may need a restart\n",
        keeper.pid);
  }
}

/* A client of MPS gets its time even if it has been asked before. */
static void stop(void) {
  enter(keeper.pid != 0 && (keeper.input >= 0 || keeper.release != NULL) ? DRAINING : TERMINATING);
}

/* Signal 0 closes the command's input instead. */
static void deliver(pid_t child, int signal) {
  int64_t now = clock_now();
  if (signal == 0) {
    close_input();
  } else {
    signal_child(child, signal);
  }
  if (child == keeper.pid) {
    event_send((struct event){.kind = EVENT_SIGNALLED, .id = keeper.id, .time = now, .a = signal});
  }
}

static void report_children(enum event_kind kind) {
  list_children(&keeper.children);
  for (size_t i = 0; i < keeper.children.count; i++) {
    char name[64];
    pid_t pid = keeper.children.items[i];
    size_t length = process_name(pid, name, sizeof name);
    event_send_text((struct event){.kind = kind, .id = keeper.id, .a = pid}, name, length);
  }
}

static void sweep(void) {
  list_children(&keeper.children);
  for (size_t i = 0; i < keeper.children.count; i++) {
    pid_t child = keeper.children.items[i];
    if (keeper.stage == KILLING) {
      deliver(child, SIGKILL);
    } else if (!pids_contain(&keeper.terminated, child)) {
      pids_add(&keeper.terminated, child);
      deliver(child, SIGTERM);
      signal_child(child, SIGCONT); /* a stopped process cannot act on SIGTERM */
    }
  }
}

static int64_t nanos(struct timeval time) {
  return time.tv_sec * SECOND + time.tv_usec * MICROSECOND;
}

static void charge(const struct rusage *usage) {
  int64_t resident = usage->ru_maxrss * INT64_C(1024);
  keeper.gone.a += nanos(usage->ru_utime);
  keeper.gone.b += nanos(usage->ru_stime);
  if (resident > keeper.gone.c) keeper.gone.c = resident;
}

/* False when no child is left. */
static bool reap(void) {
  int status;
  pid_t pid;
  struct rusage usage;
  while ((pid = wait4(-1, &status, WNOHANG, &usage)) > 0) {
    charge(&usage);
    struct event event = {.id = keeper.id, .time = clock_now()};
    event.b = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    pids_remove(&keeper.terminated, pid);
    if (pid == keeper.pid) {
      keeper.pid = 0;
      listener_catch_up(&listener);
      event.kind = EVENT_EXITED;
      event.a = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
      event_send(event);
      enter(LINGERING);
    } else if (pid == keeper.releaser) {
      keeper.released = WIFEXITED(status) && WEXITSTATUS(status) <= 1;
      enter(TERMINATING);
    } else if (signal_is_fault((int)event.b)) {
      event.kind = EVENT_ORPHAN_CRASHED;
      event.a = pid;
      event_send(event);
    }
  }
  return pid == 0;
}

static void obey(void) {
  struct command command;
  if (!command_read(keeper.commands, &command)) {
    keeper.commands = -1;
    /* If the JVM is alive, the warden was killed, and what follows must not read as a result. */
    event_send((struct event){.kind = EVENT_LOST, .id = keeper.id});
    if (keeper.stage < DRAINING) stop();
    return;
  }
  const char *verb = command.fields[0], *argument = command.fields[2];
  if (strcmp(verb, "stop") == 0) {
    if (keeper.stage < DRAINING) stop();
  } else if (strcmp(verb, "abandon") == 0) {
    keeper.abandoned = true;
    enter(RELEASING);
  } else if (strcmp(verb, "flush") == 0) {
    listener_flush(&listener);
    event_send((struct event){.kind = EVENT_FLUSHED, .id = keeper.id});
  } else if (strcmp(verb, "signal") == 0 && argument != NULL) {
    if (keeper.pid != 0) deliver(keeper.pid, atoi(argument));
  } else if (strcmp(verb, "tell") == 0 && argument != NULL && keeper.input >= 0) {
    /* A command that no longer reads shows as hung or exited soon enough. */
    if (write(keeper.input, argument, strlen(argument)) < 0) close_input();
  }
  command_free(&command);
}

static int64_t trigger_time(void) {
  bool armed = keeper.trigger_delay >= 0 && keeper.pid != 0 && listener.awaited_phase_at != 0;
  return armed ? listener.awaited_phase_at + keeper.trigger_delay : NEVER;
}

/* Does what is due, and returns when to look again. */
static int64_t keep_time(void) {
  int64_t now = clock_now();
  if (now >= trigger_time()) {
    keeper.trigger_delay = -1;
    deliver(keeper.pid, keeper.trigger_signal);
  }
  if (now >= keeper.stage_ends) {
    if (keeper.stage == LINGERING) report_children(EVENT_ORPHANED);
    if (keeper.stage == KILLING) report_children(EVENT_SURVIVED);
    enter(keeper.stage + 1);
  }
  if (keeper.stage == TERMINATING || keeper.stage == KILLING) {
    sweep();
    return now + SWEEP_INTERVAL;
  }
  return trigger_time() < keeper.stage_ends ? trigger_time() : keeper.stage_ends;
}

static void watch(int notices) {
  for (int64_t wake = keep_time(); keeper.stage != GIVEN_UP; wake = keep_time()) {
    struct pollfd fds[] = {{.fd = listener.fds[LISTENER_OUTPUT], .events = POLLIN},
                           {.fd = listener.fds[LISTENER_ERRORS], .events = POLLIN},
                           {.fd = notices, .events = POLLIN},
                           {.fd = keeper.commands, .events = POLLIN}};
    int64_t left = wake - clock_now();
    struct timespec timeout = clock_timespec(left > 0 ? left : 0);
    if (ppoll(fds, 4, wake == NEVER ? NULL : &timeout, NULL) < 0 && errno != EINTR) die("ppoll");
    if (fds[0].revents != 0) listener_read(&listener, LISTENER_OUTPUT);
    if (fds[1].revents != 0) listener_read(&listener, LISTENER_ERRORS);
    if (fds[2].revents != 0) {
      clear_child_notices(notices);
      if (!reap()) return;
    }
    if (fds[3].revents != 0) obey();
  }
}

static void begin(uint32_t id, char **fields) {
  free(keeper.children.items);
  free(keeper.terminated.items);
  keeper = (struct keeper){.id = id,
                           .input = -1,
                           .commands = STDIN_FILENO,
                           .stage_ends = NEVER,
                           .gone = {.kind = EVENT_GONE, .id = id}};
  keeper.lengths[LINGERING] = option_number(fields, "linger", 0);
  keeper.lengths[DRAINING] = option_number(fields, "drain", 0);
  keeper.lengths[RELEASING] = option_number(fields, "release-time", 0);
  keeper.release = option_text(fields, "release", NULL);
  keeper.lengths[TERMINATING] = option_number(fields, "grace", 0);
  keeper.lengths[KILLING] = option_number(fields, "patience", 0);
  keeper.trigger_signal = (int)option_number(fields, "trigger-signal", 0);
  keeper.trigger_delay = option_number(fields, "trigger-delay", -1);
  listener_open(&listener, id, option_number(fields, "announces", 0) != 0,
                option_text(fields, "trigger-phase", NULL));
}

static void keep(char **fields, const struct rlimit *descriptors, int notices) {
  const char *bad_pattern = matcher_open(keeper.id, fields);
  if (bad_pattern != NULL) {
    event_send_refusal(keeper.id, bad_pattern);
    return;
  }
  struct spawned child;
  int64_t started = clock_now();
  const char *failed =
      notices < 0 ? "signalfd" : spawn(fields, listener.announces, descriptors, &child);
  if (failed != NULL) {
    event_send_unstartable(keeper.id, failed);
    return;
  }
  event_send((struct event){
      .kind = EVENT_STARTED, .id = keeper.id, .time = started, .a = child.pid, .b = getpid()});
  keeper.pid = child.pid;
  keeper.input = child.input;
  listener.fds[LISTENER_OUTPUT] = child.output;
  listener.fds[LISTENER_ERRORS] = child.errors;
  if (listener.awaited_phase == NULL) listener.awaited_phase_at = started;
  watch(notices);
  listener_flush(&listener);
  listener_close(&listener);
}

/* False if it is told anything else, or the warden has gone. */
static bool await_start(struct command *command) {
  command_free(command);
  return command_read(STDIN_FILENO, command) && strcmp(command->fields[0], "start") == 0;
}

void keeper_run(struct command command, const struct rlimit *descriptors) {
  int notices = adopt_orphans();
  bool stays;
  do {
    begin(command_child(&command), command.fields + 2);
    keep(command.fields + 2, descriptors, notices);
    event_send(keeper.gone);
    stays = option_number(command.fields, "stay", 0) != 0 && keeper.stage != GIVEN_UP;
  } while (stays && await_start(&command));
  _exit(EXIT_SUCCESS);
}
