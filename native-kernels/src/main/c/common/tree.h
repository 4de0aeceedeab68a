/*
 * Removes a folder and all that it holds, without following a link or entering a mount.
 *
 * A bind mount of the same file system has the same device number as the folder around it. But
 * Linux refuses to remove any mount point with EBUSY, before it looks at what is inside. So a
 * folder is entered only after Linux has refused it as not empty. FolderTree.java does the same.
 */
#pragma once

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* This receives the path of each mount point that stays. The path has no control characters. */
typedef void tree_mount_callback(const char *path);

static inline void tree_remove_at(int parent, const char *name, const char *path,
                                  tree_mount_callback *report) {
  if (unlinkat(parent, name, 0) == 0) return;
  if (errno != EBUSY && unlinkat(parent, name, AT_REMOVEDIR) == 0) return;
  /*
   * NFS also returns EBUSY for a deleted file that is still open, which it renames to .nfsNUMBER.
   */
  if (errno == EBUSY && strncmp(name, ".nfs", 4) != 0) {
    report(path);
    return;
  }
  if (errno != ENOTEMPTY && errno != EEXIST) return;

  fchmodat(parent, name, S_IRWXU, 0);
  int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  DIR *folder = fd < 0 ? NULL : fdopendir(fd);
  if (folder == NULL) return;
  for (struct dirent *entry; (entry = readdir(folder)) != NULL;) {
    char *inner;
    if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
    if (asprintf(&inner, "%s/%s", path, entry->d_name) < 0) break;
    for (char *at = inner + strlen(path); *at != '\0'; at++) {
      if (iscntrl((unsigned char)*at)) *at = '?';
    }
    tree_remove_at(fd, entry->d_name, inner, report);
    free(inner);
  }
  closedir(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

/* Whatever cannot be removed stays. */
static inline void tree_remove(const char *path, tree_mount_callback *report) {
  /* Linux refuses a path that ends in ".." as not empty, and a final slash would follow a link. */
  const char *slash = strrchr(path, '/');
  const char *last = slash == NULL ? path : slash + 1;
  if (*last != '\0' && strcmp(last, "..") != 0) tree_remove_at(AT_FDCWD, path, path, report);
}
