package dev.shakedown.harness.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shakedown.harness.evidence.Stacks.Frame;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.results.model.Signals;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a process or its parent noted as it crashed, by way of {@code crash/note.c}.
 *
 * @param pid 0 if it is not known
 * @param name such as {@code solver}, or {@code a child of sh} if the parent made the note
 * @param frames the stack of the thread that crashed, innermost first
 */
record CrashDump(long pid, String name, int signal, boolean byParent, List<Frame> frames) {
  private static final Pattern HEADING =
      Pattern.compile("(?s)(\\d{1,9}) (\\d{1,2}) (self|parent) (.*)\\.");
  private static final Pattern ADDRESS = Pattern.compile("0x\\p{XDigit}{1,15}");
  private static final Pattern MAPPING =
      Pattern.compile(
          "(\\p{XDigit}{1,15})-(\\p{XDigit}{1,15}) \\S+ (\\p{XDigit}{1,15}) \\S+ \\S+ +(/.*)");
  private static final int MAX_FILE_LENGTH = 2 << 20;

  /** Names the functions at some addresses, given the process's memory map. */
  interface Symbols {
    List<String> at(List<String> addresses, Path maps) throws IOException;
  }

  /** Returns the crash notes of the trial with this folder, the earliest first. */
  static List<Path> filesIn(Path folder) {
    return Stream.iterate(0, number -> number + 1)
        .map(number -> TrialProcesses.crashFolderOf(folder).resolve("crash-" + number))
        .takeWhile(Files::isSymbolicLink)
        .toList();
  }

  /** Reads a note, which is the target of a symbolic link. Returns empty if it is malformed. */
  static Optional<CrashDump> read(Path file, Symbols symbols) throws IOException {
    Matcher heading = HEADING.matcher(Files.readSymbolicLink(file).toString());
    if (!heading.matches()) {
      return Optional.empty();
    }
    Path maps = Path.of(file + ".maps");
    List<Matcher> mappings =
        linesOf(maps).stream().map(MAPPING::matcher).filter(Matcher::matches).toList();
    List<String> addresses =
        linesOf(Path.of(file + ".stack")).stream().filter(ADDRESS.asMatchPredicate()).toList();
    List<String> functions = addresses.isEmpty() ? List.of() : symbols.at(addresses, maps);
    List<Frame> frames = new ArrayList<>();
    for (int i = 0; i < addresses.size(); i++) {
      String function = i < functions.size() ? functions.get(i) : "";
      frames.add(frame(Long.decode(addresses.get(i)), function, mappings));
    }
    boolean byParent = heading.group(3).equals("parent");
    return Optional.of(
        new CrashDump(
            Long.parseLong(heading.group(1)),
            (byParent ? "a child of " : "") + Formats.line(heading.group(4)),
            Integer.parseInt(heading.group(2)),
            byParent,
            frames));
  }

  String print() {
    String title =
        name + " died of " + Signals.nameOf(signal) + (pid == 0 ? "" : " (pid " + pid + ")");
    return title + "\n" + Stacks.print(frames);
  }

  /** Code without a symbol is named by its offset in its file, which is the same in every run. */
  private static Frame frame(long address, String function, List<Matcher> mappings) {
    for (Matcher mapping : mappings) {
      if (hex(mapping, 1) <= address && address < hex(mapping, 2)) {
        String file = mapping.group(4);
        String offset =
            file.replaceFirst(".*/", "")
                + "+0x"
                + Long.toHexString(address - hex(mapping, 1) + hex(mapping, 3));
        return new Frame(function.isEmpty() ? offset : function, file);
      }
    }
    return new Frame("", "");
  }

  private static long hex(Matcher mapping, int group) {
    return Long.parseLong(mapping.group(group), 16);
  }

  private static List<String> linesOf(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      return List.of();
    }
    try (InputStream input = Files.newInputStream(file)) {
      return new String(input.readNBytes(MAX_FILE_LENGTH), UTF_8).lines().toList();
    }
  }
}
