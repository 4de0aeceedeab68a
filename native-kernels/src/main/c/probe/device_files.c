/* Finds out which GPU device files this process may open. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/announce.h"
#include "probe/probe.h"

/*
 * A scheduler can forbid opening another job's GPU, whatever the file's mode says. A GPU that will
 * not start returns EIO, and still belongs to this process.
 */
void probe_device_files(const char *folder, const char *names) {
  char path[PATH_MAX];
  char *rest = strdupa(names);
  for (const char *name; (name = strsep(&rest, ",")) != NULL;) {
    snprintf(path, sizeof path, "%s/%s", folder, name);
    announce_text("asking", "%s", name);
    announce_call("open");
    int file = open(path, O_RDONLY | O_CLOEXEC);
    announce_value(name, file >= 0 || errno == EIO);
    if (file >= 0) close(file);
  }
}
