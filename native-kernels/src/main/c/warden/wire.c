/* Reads commands and writes events. */
#include "warden/wire.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "common/clock.h"

static bool read_fully(int fd, void *buffer, size_t length) {
  for (size_t done = 0; done < length;) {
    ssize_t count = read(fd, (char *)buffer + done, length - done);
    if (count > 0) {
      done += (size_t)count;
    } else if (count == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool command_read(int fd, struct command *command) {
  uint32_t length;
  if (!read_fully(fd, &length, sizeof length)) return false;
  *command = (struct command){.bytes = calloc((size_t)length + 1, 1), .length = length};
  if (command->bytes == NULL) die("calloc");
  if (!read_fully(fd, command->bytes, length)) {
    command_free(command);
    return false;
  }
  size_t count = 0;
  for (size_t at = 0; at < length; at += strlen(command->bytes + at) + 1) count++;
  if (count < 2) {
    errno = EPROTO;
    die("command");
  }
  command->fields = calloc(count + 1, sizeof *command->fields);
  if (command->fields == NULL) die("calloc");
  for (size_t field = 0, at = 0; field < count; at += strlen(command->bytes + at) + 1) {
    command->fields[field++] = command->bytes + at;
  }
  return true;
}

bool command_forward(int fd, const struct command *command) {
  uint32_t length = (uint32_t)command->length;
  struct iovec parts[] = {{&length, sizeof length}, {command->bytes, length}};
  return writev(fd, parts, 2) == (ssize_t)(sizeof length + length);
}

uint32_t command_child_id(const struct command *command) {
  return (uint32_t)strtoul(command->fields[1], NULL, 10);
}

void command_free(struct command *command) {
  free(command->bytes);
  free(command->fields);
}

void event_send(struct event event) {
  event_send_text(event, "", 0);
}

void event_send_text(struct event event, const char *text, size_t length) {
  event.text_length = (uint16_t)(length < MAX_EVENT_TEXT_BYTES ? length : MAX_EVENT_TEXT_BYTES);
  if (event.time == 0) event.time = clock_now();
  struct iovec parts[] = {{&event, sizeof event}, {(char *)text, event.text_length}};
  /* Any other error means that the JVM is dead, and the clean-up must go on without it. */
  while (writev(STDOUT_FILENO, parts, 2) < 0 && errno == EINTR) continue;
}

void event_send_unstartable(uint32_t id, const char *call) {
  struct event event = {.kind = EVENT_UNSTARTABLE, .id = id, .a = errno};
  char text[256];
  snprintf(text, sizeof text, "%s: %s", call, strerror(errno));
  event_send_text(event, text, strlen(text));
}

void event_send_unstartable_text(uint32_t id, const char *why) {
  event_send_text((struct event){.kind = EVENT_UNSTARTABLE, .id = id}, why, strlen(why));
}

void die(const char *call) {
  fprintf(stderr, "shakedown-warden: %s: %s\n", call, strerror(errno));
  _exit(EXIT_FAILURE);
}
