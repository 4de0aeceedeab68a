package dev.shakedown.harness.evidence;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The native stacks of a process's threads, as eu-stack or gdb printed them. */
record Stacks(Map<Long, List<Frame>> threads) {
  static final Stacks NONE = new Stacks(Map.of());

  private static final Pattern THREAD =
      Pattern.compile("^TID (\\d+):|^Thread \\d+ .*\\((?:LWP|process) (\\d+)");
  private static final Pattern EU_STACK =
      Pattern.compile("#\\d+ +0x\\p{XDigit}+(?: (?!- )(.*?))?(?: - (.*))?");
  private static final Pattern GDB =
      Pattern.compile("#\\d+ +(?:0x\\p{XDigit}+ in )?(?!0x)(.*?) \\(.*?\\)(?: (?:at|from) (.*))?");

  /**
   * One call.
   *
   * @param function empty if it has no symbol
   * @param place its library, program or source file; empty if that is unknown
   */
  record Frame(String function, String place) {
    /** The second half is how gdb names glibc's sources, when it has their symbols. */
    private static final Pattern RUNTIME =
        Pattern.compile(
            "(^|.*/)(lib(c|m|rt|dl|pthread|gcc_s|stdc\\+\\+)[.-]|ld-).*|\\[vdso.*|\\.\\.?/(sysdeps|nptl|csu|libio|malloc|stdlib|posix|signal|misc)/.*");

    private static final Pattern DECORATION =
        Pattern.compile("^_*(GI_+)?(libc_)?|@.*|\\(.*|\\.(isra|part|constprop|cold|lto_priv).*");

    boolean inRuntime() {
      return RUNTIME.matcher(place).matches();
    }

    /** Whether it is named, and belongs to the program or one of its own libraries. */
    boolean isOwn() {
      return !function.isEmpty() && !place.isEmpty() && !inRuntime() && !function.equals("_start");
    }

    /** Without what varies between builds: versions, arguments and the compiler's suffixes. */
    String name() {
      return DECORATION.matcher(function.replace("(anonymous namespace)::", "")).replaceAll("");
    }
  }

  /** Each thread's frames, innermost first. */
  static Stacks parse(String output, boolean fromGdb) {
    Map<Long, List<Frame>> threads = new LinkedHashMap<>();
    long thread = 0;
    for (String line : output.lines().toList()) {
      Matcher heading = THREAD.matcher(line);
      Matcher frame = (fromGdb ? GDB : EU_STACK).matcher(line);
      if (heading.find()) {
        thread = Long.parseLong(Objects.requireNonNullElse(heading.group(1), heading.group(2)));
      } else if (thread != 0 && frame.matches()) {
        String function = Objects.requireNonNullElse(frame.group(1), "").replace("??", "");
        threads
            .computeIfAbsent(thread, id -> new ArrayList<>())
            .add(new Frame(function, Objects.requireNonNullElse(frame.group(2), "")));
      }
    }
    return new Stacks(threads);
  }

  List<Frame> of(long thread) {
    return threads.getOrDefault(thread, List.of());
  }

  static String print(List<Frame> frames) {
    return IntStream.range(0, frames.size())
        .mapToObj(
            i ->
                String.format(
                    Locale.ROOT,
                    "#%-2d %s%s\n",
                    i,
                    frames.get(i).function.isEmpty() ? "??" : frames.get(i).function,
                    frames.get(i).place.isEmpty()
                        ? ""
                        : " in " + frames.get(i).place.replaceFirst(".*/", "")))
        .collect(joining());
  }
}
