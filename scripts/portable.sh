# shellcheck shell=bash
# Builds the native code for old hosts, and checks the result. scripts/package sources this file.
: "${root:?} ${java:?}"

oldest_glibc=2.17
# Every Linux host has these libraries.
base_libraries='(ld-linux[-a-z0-9_]*|libc|libm|libdl|librt|libpthread|libgcc_s|libz)\.so[.0-9]*'

# Runs make with this host's compiler, and against the old C library if that can be installed.
make_portable() {
  local prefix=$root/.build/tools/sysroot sysroot link flags=("-ffile-prefix-map=$root=.") links=()
  if [[ ! -e $prefix/installed && $(uname -m) == x86_64 ]] && type -P micromamba >/dev/null; then
    echo "Installing the headers and libraries of glibc $oldest_glibc" >&2
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "sysroot_linux-64=$oldest_glibc" >&2 &&
      touch "$prefix/installed"
  fi
  if [[ -e $prefix/installed ]]; then
    # The path is relative to make's folder, since the checkout's path may have spaces.
    sysroot=../.build/tools/sysroot/x86_64-conda-linux-gnu/sysroot
    flags+=("--sysroot=$sysroot")
    # This host's libgcc_s is made for this host's glibc. A node loads its own.
    links=("--sysroot=$sysroot" "-B$sysroot/usr/lib64" "-Wl,--allow-shlib-undefined")
    for link in usr/lib64 lib64; do links+=("-L$sysroot/$link"); done
  fi
  make --silent --jobs=4 -C "$root/native-kernels" CFLAGS="$(printf '%q ' "${flags[@]}")" LDFLAGS="${links[*]}" "$@"
}

# Prints the newest glibc that a program or library in the folder needs.
newest_glibc() {
  { find "$1/" -type f -print0 | xargs -0 objdump -p 2>/dev/null || true; } |
    grep -oP '\bGLIBC_\K[\d.]+' | sort -V | tail -n 1
}

# Prints a line for each library or glibc version that the folder's programs need, and that an old
# host with a minimal installation lacks.
beyond_old_hosts() {
  local part glibc library
  for part in lib runtime; do
    glibc=$(newest_glibc "$1/$part")
    [[ $(printf '%s\n' "$glibc" "$oldest_glibc" | sort -V | tail -n 1) == "$oldest_glibc" ]] ||
      echo "  $part/ needs glibc $glibc"
    { find "$1/$part" -type f -print0 | xargs -0 objdump -p 2>/dev/null || true; } |
      awk '$1 == "NEEDED" { print $2 }' | sort -u | { grep -vxE "$base_libraries" || true; } |
      while read -r library; do
        [[ -n $(find "$1" -name "$library") ]] || echo "  $part/ needs $library"
      done
  done
}

# Prints the JDK, of version 17 or later, that needs the oldest glibc. The build's own wins a tie.
portable_jdk() {
  local own jdk rank=0
  own=$(readlink -f "$(type -P "${java}c")")
  for jdk in "${own%/bin/*}" /usr/lib/jvm/* /usr/lib64/jvm/*; do
    if [[ -x $jdk/bin/jlink ]] && grep -qE '^JAVA_VERSION="(1[7-9]|[2-9][0-9])' "$jdk/release"; then
      echo "$(newest_glibc "$jdk/lib/server") $((rank++)) $jdk"
    fi
  done | sort -k1,1V -k2,2n | sed -n '1s/^[^ ]* [^ ]* //p'
}
