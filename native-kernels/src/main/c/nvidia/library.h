/* Loads one of the driver's libraries at run time, a symbol at a time. */
#pragma once

#include <stdbool.h>

struct symbol {
  const char *name;
  void **address;  /* left NULL if this driver lacks it */
  void *recorder;  /* takes the function's place while calls are recorded */
  void **original; /* where the recorder finds the function */
};

struct library {
  const char *soname;
  const struct symbol *symbols; /* ends with a NULL name */
  void *handle;
};

/* Returns NULL, or the loader's complaint. */
const char *library_open(struct library *library);

/* If set, this hears of each call before it is made, so that one that never returns has a name. */
extern void (*library_narrator)(const char *call);

/* Tells the narrator. False if the driver lacks the call. */
static inline bool library_begin_call(const char *call, bool present) {
  if (present && library_narrator != 0) library_narrator(call);
  return present;
}
