/*
 * shakedown-warden TEMPORARY-FOLDER
 *
 * Started once by a JVM, which sends commands to its standard input and reads events from its
 * standard output. Each launch has a keeper. When its input ends, however the JVM went,
 * every keeper stops its children, and the warden removes the scratch folder and exits.
 */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/options.h"
#include "warden/children.h"
#include "warden/keeper.h"
#include "warden/scratch.h"
#include "warden/wire.h"

/* How long to keep killing what a dead keeper left, which may be stuck in a driver. */
#define STRAY_PATIENCE (5 * SECOND)

struct post {
  uint32_t id;
  pid_t keeper;
  int socket; /* closing it tells the keeper to stop */
};

static struct post *posts;
static size_t post_count, post_capacity;
static int notices;
static int64_t hunt_strays_until;
static struct rlimit inherited_descriptors;

/*
 * Under nohup or in a background job, SIGINT and SIGHUP arrive ignored, and exec keeps them so.
 * The warden protects itself with the mask instead, which is quick to undo in each child.
 */
static void reset_signals(void) {
  static const int blocked[] = {SIGCHLD, SIGPIPE, SIGINT,  SIGTERM, SIGHUP,
                                SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU};
  sigset_t mask;
  sigemptyset(&mask);
  for (size_t i = 0; i < sizeof blocked / sizeof *blocked; i++) sigaddset(&mask, blocked[i]);
  if (sigprocmask(SIG_SETMASK, &mask, NULL) < 0) die("sigprocmask");
  /* Not through glibc, whose posix_spawn ignores two signals that its sigaction refuses to touch.
   * All zeros is SIG_DFL in every layout. SIGKILL and SIGSTOP refuse, and need no reset. */
  static const uint64_t by_default[8];
  for (int number = 1; number < NSIG; number++) {
    syscall(SYS_rt_sigaction, number, by_default, NULL, NSIG / 8);
  }
}

/* One socket for each keeper can pass the usual soft limit. Commands get the old limit back. */
static void raise_descriptor_limit(void) {
  if (getrlimit(RLIMIT_NOFILE, &inherited_descriptors) < 0) die("getrlimit");
  struct rlimit raised = {inherited_descriptors.rlim_max, inherited_descriptors.rlim_max};
  setrlimit(RLIMIT_NOFILE, &raised); /* if refused, a start past the limit reports it */
}

/* A keeper that held another's socket open would keep it from seeing the warden go. */
static void close_wardens_descriptors(const int pair[2]) {
#ifdef SYS_close_range
  if (syscall(SYS_close_range, 3, ~0U, 0) == 0) return;
#endif
  for (size_t i = 0; i < post_count; i++) close(posts[i].socket);
  close(pair[0]);
  close(pair[1]);
  close(notices);
}

static void refuse(uint32_t id, const char *call) {
  event_send_unstartable(id, call);
  event_send((struct event){.kind = EVENT_GONE, .id = id});
}

/* False if the start names no idle keeper, or that one has died. */
static bool hand_to_idle_keeper(uint32_t id, const struct command *command) {
  int64_t earlier = option_number(command->fields, "keeper-of", -1);
  for (size_t i = 0; i < post_count; i++) {
    if (posts[i].id != earlier || !command_forward(posts[i].socket, command)) continue;
    posts[i].id = id;
    return true;
  }
  return false;
}

static void start(uint32_t id, const struct command *command) {
  int pair[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0) {
    refuse(id, "socketpair");
    return;
  }
  pid_t keeper = fork();
  if (keeper == 0) {
    if (dup2(pair[1], STDIN_FILENO) < 0) die("dup2");
    close_wardens_descriptors(pair);
    prctl(PR_SET_NAME, "shakedown-keep");
    keeper_run(*command, &inherited_descriptors);
  }
  if (keeper < 0) {
    refuse(id, "fork");
    close(pair[0]);
  } else {
    if (post_count == post_capacity) {
      post_capacity = 2 * post_capacity + 16;
      posts = realloc(posts, post_capacity * sizeof *posts);
      if (posts == NULL) die("realloc");
    }
    posts[post_count++] = (struct post){id, keeper, pair[0]};
  }
  close(pair[1]);
}

/* False at the end of input. */
static bool obey(void) {
  struct command command;
  if (!command_read(STDIN_FILENO, &command)) return false;
  uint32_t id = command_child(&command);
  if (strcmp(command.fields[0], "start") == 0) {
    if (!hand_to_idle_keeper(id, &command)) start(id, &command);
  } else {
    /* A keeper that has just finished has no use for the command. */
    for (size_t i = 0; i < post_count; i++) {
      if (posts[i].id == id) command_forward(posts[i].socket, &command);
    }
  }
  command_free(&command);
  return true;
}

static struct post *post_of(pid_t keeper) {
  for (size_t i = 0; i < post_count; i++) {
    if (posts[i].keeper == keeper) return &posts[i];
  }
  return NULL;
}

static void reap(void) {
  int status;
  clear_child_notices(notices);
  for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
    struct post *post = post_of(pid);
    if (post == NULL) continue;
    if (status != 0) {
      event_send((struct event){.kind = EVENT_LOST, .id = post->id});
      hunt_strays_until = clock_now() + STRAY_PATIENCE;
    }
    if (post->socket >= 0) close(post->socket);
    *post = posts[--post_count];
  }
}

/* Kills what a dead keeper left to the warden. False once there is nothing more to do. */
static bool hunt_strays(void) {
  static struct pids children;
  bool found = false;
  if (clock_now() >= hunt_strays_until) return false;
  list_children(&children);
  for (size_t i = 0; i < children.count; i++) {
    if (post_of(children.items[i]) != NULL) continue;
    signal_child(children.items[i], SIGKILL);
    found = true;
  }
  return found;
}

static void dismiss_keepers(void) {
  for (size_t i = 0; i < post_count; i++) {
    close(posts[i].socket);
    posts[i].socket = -1;
  }
}

int main(int argc, char **argv) {
  reset_signals();
  setsid(); /* out of reach of the terminal's Ctrl-C; refused only if it already leads a group */
  raise_descriptor_limit();
  if ((notices = adopt_orphans()) < 0) die("signalfd");
  const char *scratch = scratch_create(argc > 1 ? argv[1] : "/tmp");
  event_send_text((struct event){.kind = EVENT_READY}, scratch, strlen(scratch));

  for (bool serving = true, hunting = false; serving || hunting || post_count > 0;) {
    struct pollfd fds[] = {{.fd = serving ? STDIN_FILENO : -1, .events = POLLIN},
                           {.fd = notices, .events = POLLIN}};
    if (poll(fds, 2, hunting ? 10 : -1) < 0 && errno != EINTR) die("poll");
    if (fds[1].revents != 0) reap();
    if (fds[0].revents != 0 && !(serving = obey())) dismiss_keepers();
    hunting = hunt_strays();
  }
  scratch_remove(scratch);
  return EXIT_SUCCESS;
}
