/* Creates and removes the scratch folder, and warns about mounts inside it. */
#include "warden/scratch.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/tree.h"
#include "warden/wire.h"

enum { MAX_LISTED_MOUNTS = 10 };

static int mount_count;

const char *scratch_create(const char *parent) {
  char *path;
  if (asprintf(&path, "%s/shakedown-XXXXXX", parent) < 0) die("asprintf");
  if (mkdtemp(path) == NULL) die(parent);
  return path;
}

static void report_mount(const char *path) {
  if (++mount_count > MAX_LISTED_MOUNTS) return;
  fprintf(stderr, "shakedown: left %s in place, because something is mounted there\n", path);
}

void scratch_remove(const char *path) {
  tree_remove(path, report_mount);
  if (mount_count > MAX_LISTED_MOUNTS) {
    fprintf(stderr, "shakedown: left %d more mounts in place under %s\n",
            mount_count - MAX_LISTED_MOUNTS, path);
  }
}
