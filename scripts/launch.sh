# shellcheck shell=bash
# Starts the JVM. The launchers of the checkout and of the release archive both source this file, so
# it must work in bash 4.2.
: "${java:?} ${home:?} ${script:?} ${commit?}"

# Status 2 means bad input, and status 4 means that Shakedown itself failed.
refuse() { echo "shakedown: $1" >&2 && exit 2; }
give_up() { echo "shakedown: $1" >&2 && exit 4; }

[[ $home != *:* ]] || refuse "Java cannot load from a path with a colon; move $home"

# The paths are made absolute, since a fleet's jobs inherit them.
plugins=
IFS=: read -ra places <<<"${SHAKEDOWN_PLUGINS:-}"
SHAKEDOWN_PLUGINS=
for place in ${places[@]+"${places[@]}"}; do
  [[ -n $place ]] || continue
  [[ -r $place ]] || refuse "SHAKEDOWN_PLUGINS names $place, which is missing or unreadable"
  [[ $place == /* ]] || place=$PWD/$place
  SHAKEDOWN_PLUGINS+=${SHAKEDOWN_PLUGINS:+:}$place
  [[ -d $place ]] || plugins+=:$place
done
IFS=: read -ra places <<<"$home/plugins:$SHAKEDOWN_PLUGINS"
for place in "${places[@]}"; do
  for jar in "$place"/*.jar; do
    if [[ -e $jar ]]; then plugins+=:$jar; fi
  done
done

# This JVM only supervises, and should leave the cores to the trials.
# Children must get the descriptor limit that the user set, not the one Java raises.
options=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -XX:-MaxFDLimit -Xms32m
  "-XX:SharedArchiveFile=$home/classes.jsa" -Xlog:disable '-Xlog:all=warning,cds*=off,os+thread=off:stderr'
  -XX:+DisplayVMOutputToStderr -XX:+SuppressFatalErrorMessage)
read -ra user_options <<<"${SHAKEDOWN_JAVA_OPTIONS:-}"
options+=(${user_options[@]+"${user_options[@]}"})
# JMH's forks would inherit those options, so the jmh command runs without them.
if [[ ${1:-} == jmh ]]; then options=(-XX:+ErrorFileToStderr); fi

# In the C locale, which cron gives, Java cannot read a file name or a label that is not ASCII.
# A hunted command gets the user's setting back.
if [[ $(locale charmap 2>/dev/null) == ANSI_X3.4-1968 ]]; then
  options+=("-Dshakedown.lcAll=${LC_ALL:-}")
  utf8=$(locale -a | grep -ixE -m 1 '(C|en_US)\.utf-?8' || true) # RHEL 7 has only the second.
  export LC_ALL=${utf8:-C}
fi
if [[ -t 2 ]] && size=$(stty size <&2 2>/dev/null); then options+=("-Dshakedown.columns=${size#* }"); fi

options+=("-Dshakedown.launcher=$script" "-Dshakedown.commit=${commit:-unknown}")
options+=("-Dshakedown.plugins=$plugins")

# Java keeps every jar open, and silently skips a jar for which it has no descriptor left.
jars=("$home"/lib/*.jar)
plugin_colons=${plugins//[^:]/}
needed=$((${#jars[@]} + ${#plugin_colons} + 16))
descriptors=$(ulimit -n)
[[ $descriptors == unlimited ]] || ((descriptors >= needed)) ||
  give_up "Java could not start, which says nothing about the hardware: ulimit -n is $descriptors, and it needs at least $needed open files"

# The guard gives status 4 to a JVM that fails, where Java's own 1 would blame the host.
guard=$home/lib/native/libshakedown-jvm.so
[[ -r $guard ]] || give_up "$guard is missing or unreadable; install Shakedown again"
type -P "$java" >/dev/null || give_up "$java is missing or cannot be run; install Shakedown again"
options+=("-Dshakedown.guard=$guard" --enable-native-access=ALL-UNNAMED)
if [[ $guard == *' '* ]]; then # The loader would split the path at the space.
  exec {guard_descriptor}<"$guard"
  guard=/proc/self/fd/$guard_descriptor
fi

# HotSpot uses SIGUSR2 itself unless it is given another signal, and Slurm may send SIGUSR2.
# The guard gives both variables their old values back before any child starts.
unset SHAKEDOWN_USERS_PRELOAD SHAKEDOWN_USERS_SR_SIGNUM SHAKEDOWN_JVM_STREAMS
[[ -z ${LD_PRELOAD+set} ]] || export SHAKEDOWN_USERS_PRELOAD=$LD_PRELOAD
[[ -z ${_JAVA_SR_SIGNUM+set} ]] || export SHAKEDOWN_USERS_SR_SIGNUM=$_JAVA_SR_SIGNUM
export LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}$guard _JAVA_SR_SIGNUM=50 SHAKEDOWN_JVM_PID=$$

shopt -s execfail
set +e
exec "$java" "${options[@]}" -cp "$home/lib/*$plugins" dev.shakedown.cli.Shakedown "$@"
exit 4 # Bash has already said why it could not run Java.
