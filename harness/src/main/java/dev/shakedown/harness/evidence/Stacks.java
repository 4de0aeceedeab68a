package dev.shakedown.harness.evidence;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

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
    /** Matches the C and C++ runtimes. gdb names glibc's source files when it has their symbols. */
    private static final Pattern RUNTIME =
        Pattern.compile(
            "(^|.*/)(lib(c|m|rt|dl|pthread|gcc_s|stdc\\+\\+)[.-]|ld-).*|\\[vdso.*|\\.\\.?/(sysdeps|nptl|csu|libio|malloc|stdlib|posix|signal|misc)/.*");

    private static final Pattern DECORATION =
        Pattern.compile("^_*(GI_+)?(libc_)?|@.*|\\(.*|\\.(isra|part|constprop|cold|lto_priv).*");

    boolean inRuntime() {
      return RUNTIME.matcher(place).matches();
    }

    /** Returns whether it is named, and belongs to the program or one of its own libraries. */
    boolean isOwn() {
      return !function.isEmpty() && !place.isEmpty() && !inRuntime() && !function.equals("_start");
    }

    /**
     * Returns the function without what varies between builds: versions, arguments and suffixes.
     */
    String name() {
      return DECORATION.matcher(function.replace("(anonymous namespace)::", "")).replaceAll("");
    }
  }

  /** Reads each thread's frames, which both tools print innermost first. */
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
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < frames.size(); i++) {
      Frame frame = frames.get(i);
      String function = frame.function.isEmpty() ? "??" : frame.function;
      String place = frame.place.isEmpty() ? "" : " in " + frame.place.replaceFirst(".*/", "");
      text.append(String.format(Locale.ROOT, "#%-2d %s%s\n", i, function, place));
    }
    return text.toString();
  }
}
