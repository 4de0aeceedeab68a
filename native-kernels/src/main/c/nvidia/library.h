/* Loads one of the driver's libraries at run time, and looks up each symbol separately. */
#pragma once

#include <stdbool.h>

struct symbol {
  const char *name;
  void **address;  /* It stays NULL if this driver lacks the function. */
  void *recorder;  /* It replaces the function while calls are recorded. */
  void **original; /* The recorder finds the real function here. */
};

struct library {
  const char *soname;
  const struct symbol *symbols; /* The list ends with a NULL name. */
  void *handle;
};

/* Returns NULL, or the loader's error message. */
const char *library_open(struct library *library);

/* If set, this is called before each driver call, so that a call that hangs can be named. */
extern void (*library_on_call)(const char *call);

/* Calls library_on_call. Returns false if the driver lacks the call. */
static inline bool library_begin_call(const char *call, bool present) {
  if (present && library_on_call != 0) library_on_call(call);
  return present;
}
