/* Builds the message about a failed JVM from its output, its ulimits and its option variables. */
#include "jvm/cause.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MAX_QUOTED_LINES = 2, AMPLE_DESCRIPTORS = 256, AMPLE_PROCESSES = 1024 };

static char line[1200];

static __attribute__((format(printf, 1, 2))) void append(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line + strlen(line), sizeof line - strlen(line), format, arguments);
  va_end(arguments);
}

/* These lines are the same whatever went wrong, or repeat options that may hold a password. */
static bool is_boilerplate(const char *text) {
  static const char *const prefixes[] = {"Picked up ",
                                         "NOTE: Picked up ",
                                         "Error occurred during initialization",
                                         "Error: Could not create the Java Virtual Machine",
                                         "Error: A fatal exception has occurred",
                                         "\t"};
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
    if (strncmp(text, prefixes[i], strlen(prefixes[i])) == 0) return true;
  }
  return false;
}

static void append_limit(int resource, char option, rlim_t unit, rlim_t ample) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) < 0 || limit.rlim_cur >= ample) return;
  append("; ulimit -%c is %llu", option, (unsigned long long)(limit.rlim_cur / unit));
}

void cause_print(const char *what_happened, char *printed, const char *otherwise) {
  static const char *const variables[] = {"SHAKEDOWN_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS",
                                          "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"};
  append("shakedown: Java %s, which says nothing about the hardware: ", what_happened);
  int quoted = 0;
  for (char *text; quoted < MAX_QUOTED_LINES && (text = strsep(&printed, "\n")) != NULL;) {
    if (*text != '\0' && !is_boilerplate(text)) append("%s%.300s", quoted++ > 0 ? "; " : "", text);
  }
  if (quoted == 0) append("%s", otherwise);

  append_limit(RLIMIT_AS, 'v', 1024, RLIM_INFINITY);
  append_limit(RLIMIT_DATA, 'd', 1024, RLIM_INFINITY);
  append_limit(RLIMIT_NOFILE, 'n', 1, AMPLE_DESCRIPTORS);
  append_limit(RLIMIT_NPROC, 'u', 1, AMPLE_PROCESSES);
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    const char *value = getenv(variables[i]);
    if (value != NULL && *value != '\0') append("; %s is set", variables[i]);
  }
  append("\n");
  if (write(STDERR_FILENO, line, strlen(line)) < 0) return; /* The exit status still shows it. */
}
