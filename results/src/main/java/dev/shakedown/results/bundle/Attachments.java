package dev.shakedown.results.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.shakedown.results.folder.ProgramFiles;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Sizes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The user's own programs that a command needs, for the reproducer's {@code files} folder. Data is
 * never taken unasked, since it may be private in ways that no pattern finds.
 */
final class Attachments {
  private static final long MAX_TOTAL_SIZE = 256 << 20;
  private static final int MAX_FILES = 200;

  /** A file's contents, with its text if it is text. */
  record Attachment(ByteBuffer bytes, @Nullable String text, Charset charset, boolean executable) {}

  private final Path directory;
  private final Map<String, Attachment> files = new TreeMap<>();
  private final Map<String, String> moved =
      new TreeMap<>(
          Comparator.comparingInt(String::length)
              .reversed()
              .thenComparing(Comparator.naturalOrder()));
  private final List<Path> otherFolders = new ArrayList<>();
  private final Set<String> leftOut = new TreeSet<>();
  private long total;

  Attachments(Path directory) {
    this.directory = directory;
  }

  /** Takes the programs and scripts that a command names, and those that they name. */
  void follow(List<String> command) throws IOException {
    for (int i = 0; i < command.size(); i++) {
      if (ProgramFiles.isRun(command, i) && isUsers(command.get(i))) {
        include(command.get(i));
      }
      for (String word : ProgramFiles.wordsOfArgument(command.get(i))) {
        if (!takeIfProgram(word) && isUsers(word)) {
          leftOut.add(word);
        }
      }
    }
  }

  /** Takes a file of any kind, as the command names it. */
  void include(String word) throws IOException {
    Path file = directory.resolve(word).normalize();
    String name = nameOf(file);

    if (word.startsWith("/") || !file.startsWith(directory)) {
      moved.put(word, "./" + name);
    }
    if (files.containsKey(name)) {
      return;
    }
    total += Files.size(file);
    if (total > MAX_TOTAL_SIZE || files.size() == MAX_FILES) {
      throw new BadInputException(
          "the command's files come to more than "
              + Sizes.format(MAX_TOTAL_SIZE)
              + " or "
              + MAX_FILES
              + " files; use --no-files");
    }
    byte[] bytes = Files.readAllBytes(file);
    // Any bytes survive a trip through Latin-1.
    Charset charset =
        Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes)
            ? UTF_8
            : StandardCharsets.ISO_8859_1;
    String text = new String(bytes, charset);
    files.put(
        name,
        new Attachment(
            ByteBuffer.wrap(bytes),
            text.indexOf('\0') < 0 ? text : null,
            charset,
            Files.isExecutable(file)));
    if (text.indexOf('\0') < 0) {
      for (String named : ProgramFiles.namedIn(word, text)) {
        takeIfProgram(named);
      }
    }
  }

  /** By their paths below {@code files}. */
  Map<String, Attachment> files() {
    return files;
  }

  /** Files that the command names, and that were not taken. */
  Set<String> leftOut() {
    leftOut.removeIf(word -> files.containsKey(nameOf(directory.resolve(word).normalize())));
    return leftOut;
  }

  /** Points the paths in a command or a script at the copies. */
  String relocate(String text) {
    String relocated = text;
    for (Map.Entry<String, String> path : moved.entrySet()) {
      relocated =
          relocated.replaceAll(
              "(?<![\\w./-])" + Pattern.quote(path.getKey()) + "(?![\\w./-])",
              Matcher.quoteReplacement(path.getValue()));
    }
    return relocated;
  }

  private boolean takeIfProgram(String word) throws IOException {
    boolean program = isUsers(word) && ProgramFiles.isProgram(directory.resolve(word));
    if (program) {
      include(word);
    }
    return program;
  }

  private boolean isUsers(String word) {
    Path file = directory.resolve(word).normalize();
    return Files.isRegularFile(file)
        && Files.isReadable(file)
        && (!word.startsWith("/") || !ProgramFiles.isSystemFile(file));
  }

  /** Files from one outside folder stay together, as a program and its library must. */
  private String nameOf(Path file) {
    if (file.startsWith(directory) && directory.getParent() != null) {
      return directory.relativize(file).toString();
    }
    Path folder = requireNonNull(file.getParent());
    if (!otherFolders.contains(folder)) {
      otherFolders.add(folder);
    }
    return "outside-" + (otherFolders.indexOf(folder) + 1) + "/" + file.getFileName();
  }
}
