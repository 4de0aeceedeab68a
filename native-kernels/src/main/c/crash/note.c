/*
 * Records a crash from inside the signal handler. Nothing here may allocate or take a lock after a
 * crash, since the heap may be what broke.
 */
#include "crash/note.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include "common/faults.h"

enum {
  MAX_NOTES = 8,
  MAX_FRAMES = 64,
  MAX_MAPS_BYTES = 1 << 20,
  MAX_FOLDER_LENGTH = 1024,
  HELPER_TIMEOUT_SECONDS = 10,
};

/* A sanitizer's runtime defines one of these. It reports crashes itself, and wraps any handler. */
extern char __asan_init __attribute__((weak)), __tsan_init __attribute__((weak)),
    __msan_init __attribute__((weak));

bool crash_handler_unwanted;
static char folder[MAX_FOLDER_LENGTH];
static bool under_valgrind;

/*
 * A note is the text of a symbolic link, which is made in one step, with no descriptor, and under
 * any limit on the size of files. Returns the note's number, or -1.
 */
static int add_note(pid_t pid, int signal, const char *recorded_by, int max_notes) {
  char path[MAX_FOLDER_LENGTH + 32], text[64], name[16] = "";
  prctl(PR_GET_NAME, name);
  snprintf(text, sizeof text, "%d %d %s %s.", pid, signal, recorded_by, name);
  mkdir(folder, 0700);
  for (int number = 0; number < max_notes; number++) {
    snprintf(path, sizeof path, "%s/crash-%d", folder, number);
    if (symlink(text, path) == 0) return number;
  }
  return -1;
}

void crash_note_child(pid_t child, int signal) {
  if (*folder != '\0' && signal_is_fault(signal)) add_note(child, signal, "parent", MAX_NOTES);
}

static int create(int number, const char *suffix) {
  char path[MAX_FOLDER_LENGTH + 32];
  snprintf(path, sizeof path, "%s/crash-%d.%s", folder, number, suffix);
  return open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
}

static void copy_maps(int to) {
  char bytes[1024];
  int from = open("/proc/self/maps", O_RDONLY);
  for (ssize_t total = 0, length; total < MAX_MAPS_BYTES; total += length) {
    length = read(from, bytes, sizeof bytes);
    if (length <= 0 || write(to, bytes, (size_t)length) != length) return;
  }
}

struct walk {
  int file, depth;
};

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *frame, void *argument) {
  struct walk *walk = argument;
  int interrupted;
  uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
  char line[32];
  if (address == 0 || walk->depth == MAX_FRAMES) return _URC_END_OF_STACK;
  if (walk->depth == 0 && !interrupted) return _URC_NO_REASON; /* These are the handler's frames. */
  walk->depth++;
  /* A return address lies past its call, and so perhaps in the next function. */
  int length = snprintf(line, sizeof line, "%#lx\n", address - !interrupted);
  return write(walk->file, line, (size_t)length) < 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static void give_up(int signal) {
  (void)signal;
  _exit(0);
}

/* The helper ends quietly if it crashes on a damaged stack, runs out of stack, or gets stuck. */
static void protect_helper(void) {
  static char spare_stack[1 << 16];
  struct sigaction action = {.sa_handler = give_up, .sa_flags = SA_ONSTACK};
  sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
  sigemptyset(&action.sa_mask);
  for (int signal = 1; signal <= SIGSYS; signal++) {
    if (!signal_is_fault(signal) && signal != SIGALRM) continue;
    sigaction(signal, &action, NULL);
    sigaddset(&action.sa_mask, signal);
  }
  sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
  alarm(HELPER_TIMEOUT_SECONDS);
}

static __attribute__((noinline)) _Noreturn void help(pid_t crashed, int signal) {
  protect_helper();
  /* The command itself leads its session, and gets a note however many of its children crashed. */
  int number = add_note(crashed, signal, "self", MAX_NOTES + (getsid(0) == crashed));
  if (number < 0) _exit(0);
  for (int fd = 0; fd < 3; fd++) close(fd); /* The program may have used up its descriptors. */
  copy_maps(create(number, "maps"));
  _Unwind_Backtrace(note_frame, &(struct walk){.file = create(number, "stack")});
  _exit(0);
}

/*
 * Walking a damaged stack can itself crash, which would change the signal that the program dies of.
 * So a helper process does it, which shares the memory and the stack but has its own handlers.
 */
static __attribute__((noinline)) void note_own_crash(int signal) {
  pid_t crashed = getpid();
  pid_t helper = vfork();
  if (helper == 0) help(crashed, signal);
  if (helper < 0) {
    add_note(crashed, signal, "self", MAX_NOTES);
  } else {
    syscall(SYS_wait4, helper, NULL, 0, NULL);
  }
}

void crash_handler(int signal, siginfo_t *details, void *context) {
  (void)context;
  /* The program's own handler may have called this one, and would get the signal again. */
  struct sigaction by_default = {.sa_handler = SIG_DFL};
  sigaction(signal, &by_default, NULL);
  sigfillset(&by_default.sa_mask);
  sigprocmask(SIG_BLOCK, &by_default.sa_mask, NULL);
  note_own_crash(signal);
  /*
   * The signal is held until the handler returns, and keeps its details, so a core file shows the
   * crash itself. Valgrind would take such details for a crash of its own.
   */
  if (under_valgrind ||
      syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), signal, details) < 0) {
    raise(signal);
  }
}

__attribute__((constructor)) static void install(void) {
  const char *setting = getenv("SHAKEDOWN_CRASHES");
  const char *preloaded = getenv("LD_PRELOAD");
  if (setting == NULL || strlen(setting) >= sizeof folder) return;
  memcpy(folder, setting, strlen(setting));
  under_valgrind = preloaded != NULL && strstr(preloaded, "/vgpreload_") != NULL;
  if (crash_handler_unwanted || &__asan_init || &__tsan_init || &__msan_init) return;

  struct sigaction before;
  struct sigaction action = {.sa_sigaction = crash_handler, .sa_flags = SA_SIGINFO};
  for (int signal = 1; signal <= SIGSYS; signal++) {
    if (!signal_is_fault(signal) || sigaction(signal, NULL, &before) < 0) continue;
    if (before.sa_handler == SIG_DFL) sigaction(signal, &action, NULL);
  }
}
