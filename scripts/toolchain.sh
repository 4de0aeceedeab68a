# shellcheck shell=bash
# Finds Java, and checks for the build tools. The other scripts source this file.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java

# Prints the command that installs the given tools with this host's package manager.
install_command() {
  local manager=apt-get jdk=default-jdk tool packages=()
  if type -P dnf >/dev/null; then
    manager=dnf jdk=java-17-openjdk-devel
  elif type -P zypper >/dev/null; then
    manager=zypper jdk=java-17-openjdk-devel
  fi
  for tool; do
    case $tool in
      java | javac) packages+=("$jdk") ;;
      mvn) packages+=(maven) ;;
      gcc)
        packages+=(gcc)
        if [[ $manager == apt-get ]]; then packages+=(libc6-dev); fi
        ;;
      *) packages+=("$tool") ;;
    esac
  done
  echo "sudo $manager install ${packages[*]}"
}

# Prints the commit of the checkout at $root, with -dirty if it has changes. Prints nothing outside git.
describe_commit() {
  [[ -e ${root:?}/.git ]] || return 0
  git -C "$root" describe --always --dirty --abbrev=12 --exclude='*' 2>/dev/null || true
}

# refuse_without MESSAGE TOOL...: exits with the message, and says how to install the tools.
refuse_without() {
  echo "shakedown: $1; install with: $(install_command "${@:2}")" >&2
  exit 2
}

require_java() {
  type -P "$java" >/dev/null || refuse_without "$java is missing" java
}

require_build_tools() {
  local missing=() version
  type -P "${java}c" >/dev/null || missing+=(javac)
  type -P mvn >/dev/null || missing+=(mvn)
  type -P "${CC:-cc}" >/dev/null || missing+=(gcc)
  type -P make >/dev/null || missing+=(make)
  ((${#missing[@]} == 0)) || refuse_without "the build needs ${missing[*]}" "${missing[@]}"

  version=$("${java}c" -version 2>&1)
  if [[ $version =~ javac\ ([0-9]+) ]] && ((BASH_REMATCH[1] < 17)); then
    refuse_without "the build needs JDK 17 or later, not ${BASH_REMATCH[1]} (see JAVA_HOME)" javac
  fi
}
