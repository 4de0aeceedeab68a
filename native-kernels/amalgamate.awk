# Joins C files into one, and puts each header under root in the place where it is first included.
function emit(file,    line, number, name) {
  printf "#line 1 \"%s\"\n", substr(file, length(root) + 2)
  while ((getline line <file) > 0) {
    number++
    if (line !~ /^#include "/) {
      print (line == "#pragma once" ? "" : line)
      continue
    }
    split(line, name, "\"")
    if (!seen[name[2]]++) emit(root "/" name[2])
    printf "#line %d \"%s\"\n", number + 1, substr(file, length(root) + 2)
  }
  close(file)
}

BEGIN { for (i = 1; i < ARGC; i++) emit(ARGV[i]) }
