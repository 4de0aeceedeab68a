/* Opens a driver library, fills its table of functions, and installs the recorders if asked to. */
#include "nvidia/library.h"

#include <dlfcn.h>
#include <stddef.h>

#include "nvidia/recording.h"

void (*library_on_call)(const char *call);

static void record_calls(const struct library *library) {
  for (const struct symbol *symbol = library->symbols; symbol->name != NULL; symbol++) {
    if (*symbol->address == NULL) {
      recording_note("%s lacks %s", library->soname, symbol->name);
    } else {
      *symbol->original = *symbol->address;
      *symbol->address = symbol->recorder;
    }
  }
}

const char *library_open(struct library *library) {
  bool recording = recording_open();
  library_begin_call("dlopen", true); /* It runs the library's own code, so it can hang. */
  if (recording) recording_note("> dlopen(\"%s\")", library->soname);
  library->handle = dlopen(library->soname, RTLD_NOW | RTLD_LOCAL);
  const char *problem = library->handle == NULL ? dlerror() : NULL;
  if (recording) {
    recording_note("< dlopen(\"%s\"): %s", library->soname, problem == NULL ? "loaded" : problem);
  }
  if (problem != NULL) return problem;
  for (const struct symbol *symbol = library->symbols; symbol->name != NULL; symbol++) {
    *symbol->address = dlsym(library->handle, symbol->name);
  }
  if (recording) record_calls(library);
  return NULL;
}
