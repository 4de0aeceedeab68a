/* Reads and writes the small files of /proc, each in one call. */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define IPV4_SETTINGS_FOLDER "/proc/sys/net/ipv4/"
#define PORT_RANGE_FILE IPV4_SETTINGS_FOLDER "ip_local_port_range"

/* Returns the text, which is empty if the file cannot be read. */
static inline char *file_read(const char *path, char *text, size_t size) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
  if (file >= 0) close(file);
  text[length < 0 ? 0 : length] = '\0';
  return text;
}

static inline long file_read_number(const char *path, long otherwise) {
  char text[32];
  return *file_read(path, text, sizeof text) == '\0' ? otherwise : atol(text);
}

static inline bool file_write(const char *path, const char *text) {
  int file = open(path, O_WRONLY | O_CLOEXEC);
  bool written = file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text);
  if (file >= 0) close(file);
  return written;
}

/* This is the range of ephemeral ports in this process's network. */
struct port_range {
  int first, count;
};

static inline struct port_range file_port_range(void) {
  char text[32], *rest;
  int first = (int)strtol(file_read(PORT_RANGE_FILE, text, sizeof text), &rest, 10);
  return (struct port_range){first, first == 0 ? 0 : atoi(rest) - first + 1};
}
