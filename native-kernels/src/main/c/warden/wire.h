/* The warden's side of its two pipes to the JVM, whose side is WardenCommand and WardenEvent. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A command is a 32-bit length, then fields that each end with NUL: verb, child id, arguments. */
struct command {
  char *bytes;
  size_t length;
  char **fields; /* ends with NULL */
};

/* False at the end of input. */
bool command_read(int fd, struct command *command);
bool command_forward(int fd, const struct command *command);
uint32_t command_child_id(const struct command *command);
void command_free(struct command *command);

enum event_kind {
  EVENT_READY,          /* text: the scratch folder */
  EVENT_STARTED,        /* a: pid; b: its keeper's */
  EVENT_UNSTARTABLE,    /* a: errno, or 0; text: why */
  EVENT_ANNOUNCED,      /* text: the line, less its prefix */
  EVENT_PRINTED,        /* a program that makes no announcements wrote something */
  EVENT_SIGNALLED,      /* a: the signal, or 0 when standard input was closed */
  EVENT_EXITED,         /* a: exit status; b: the fatal signal, or 0 */
  EVENT_ORPHANED,       /* a: pid; text: name */
  EVENT_ORPHAN_CRASHED, /* a: pid; b: signal */
  EVENT_SURVIVED,       /* a: pid that SIGKILL did not end; text: name */
  EVENT_OUTPUT,         /* text: a piece of the kept output */
  EVENT_MATCHED,        /* a: the number of the pattern; text: the line */
  EVENT_ERROR_TAIL,     /* text: the end of standard error */
  EVENT_FLUSHED,        /* all output so far has been sent */
  EVENT_GONE,           /* a, b: user and system nanoseconds; c: peak resident bytes */
  EVENT_LOST,           /* the keeper or its warden died */
};

struct event {
  uint16_t kind;
  uint16_t text_length; /* set by event_send */
  uint32_t id;
  int64_t time; /* 0 means now */
  int64_t a, b, c;
};

/* All keepers share one pipe, where only writes of up to PIPE_BUF bytes stay whole. */
enum { MAX_EVENT_TEXT_BYTES = 4096 - sizeof(struct event) };

void event_send(struct event event);
void event_send_text(struct event event, const char *text, size_t length);

/* Reports errno from the named call as the reason why a child did not start. */
void event_send_unstartable(uint32_t id, const char *call);

void event_send_unstartable_text(uint32_t id, const char *why);

/* Prints errno and exits. The JVM sees a lost keeper or warden, and calls the trial an error. */
_Noreturn void die(const char *call);
