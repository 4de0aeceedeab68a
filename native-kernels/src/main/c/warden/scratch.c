#include "warden/scratch.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "warden/wire.h"

const char *scratch_create(const char *parent) {
  char *path;
  if (asprintf(&path, "%s/shakedown-XXXXXX", parent) < 0) die("asprintf");
  if (mkdtemp(path) == NULL) die(parent);
  return path;
}

/* Best effort: what cannot be removed stays, and there is nobody left to tell. */
static void remove_tree(int parent, const char *name, dev_t device) {
  struct stat entry;
  if (unlinkat(parent, name, 0) == 0) return;
  if (fstatat(parent, name, &entry, AT_SYMLINK_NOFOLLOW) < 0) return;
  if (!S_ISDIR(entry.st_mode) || entry.st_dev != device) return;
  fchmodat(parent, name, S_IRWXU, 0);
  int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  DIR *folder = fd < 0 ? NULL : fdopendir(fd);
  if (folder == NULL) return;
  for (struct dirent *child; (child = readdir(folder)) != NULL;) {
    if (strcmp(child->d_name, ".") != 0 && strcmp(child->d_name, "..") != 0) {
      remove_tree(fd, child->d_name, device);
    }
  }
  closedir(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

void scratch_remove(const char *path) {
  struct stat root;
  if (lstat(path, &root) == 0) remove_tree(AT_FDCWD, path, root.st_dev);
}
