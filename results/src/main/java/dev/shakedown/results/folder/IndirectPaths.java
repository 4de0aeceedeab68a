package dev.shakedown.results.folder;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Lists the files that a shell command may mean where it does not spell out their paths: after
 * {@code cd}, behind a variable, beside the script itself, or as the module of {@code python -m}.
 * These are guesses, and most of them do not exist.
 */
final class IndirectPaths {
  private static final int MAX_FOLDERS = 10;
  private static final String LITERAL_PATH = "([\\w.+@/-]{1,999}+)";

  private static final Pattern CHANGE_OF_FOLDER =
      Pattern.compile("\\b(?:cd|pushd) ++['\"]?([^\\s'\";&|)]++)");
  private static final Pattern BEHIND_VARIABLE =
      Pattern.compile("(?:\\$\\{?(\\w++)}?|(?<![\\w/])~)\"?/" + LITERAL_PATH);

  /** The start is known only when the script runs, as in {@code $(dirname "$0")/lib.sh}. */
  private static final Pattern BEHIND_EXPANSION =
      Pattern.compile("(?:\\$\\w++|[)}`])\"?/" + LITERAL_PATH);

  private static final Pattern MODULE =
      Pattern.compile("\\bpython[\\d.]*+ (?:-[a-ln-zA-Z]++ )*+-m ++([\\w.]++)");

  private final Path directory;
  private final Map<String, String> variables;

  /** The variables are those that the command gets, and the directory is where it starts. */
  IndirectPaths(Path directory, Map<String, String> variables) {
    this.directory = directory.toAbsolutePath().normalize();
    this.variables = variables;
  }

  /**
   * Returns the absolute paths, under names that stay the same from one shell to the next.
   *
   * @param home the folder of the script that holds the text, or else the command's directory
   */
  Map<String, String> in(String text, Path home) {
    Map<String, String> paths = new LinkedHashMap<>();
    List<Path> entered = foldersEntered(text, home);
    for (Path folder : entered) {
      ProgramFiles.wordsOf(text).forEach(word -> add(paths, folder, word));
    }
    for (MatchResult found : BEHIND_VARIABLE.matcher(text).results().toList()) {
      String name = found.group(1) == null ? "HOME" : found.group(1);
      String value = variables.getOrDefault(name, "");
      // The trial's PWD is its own directory, wherever the run is resumed from.
      if (value.startsWith("/") && !name.equals("PWD")) {
        paths.put("$" + name + "/" + found.group(2), value + "/" + found.group(2));
      }
    }
    for (MatchResult found : BEHIND_EXPANSION.matcher(text).results().toList()) {
      add(paths, home, found.group(1));
      add(paths, directory, found.group(1));
    }
    entered.add(directory);
    for (MatchResult found : MODULE.matcher(text).results().toList()) {
      String module = found.group(1).replace('.', '/');
      for (Path folder : entered) {
        add(paths, folder, module + ".py");
        add(paths, folder, module + "/__main__.py");
      }
    }
    return paths;
  }

  private List<Path> foldersEntered(String text, Path home) {
    List<Path> folders = new ArrayList<>();
    List<String> targets =
        CHANGE_OF_FOLDER
            .matcher(text)
            .results()
            .map(found -> found.group(1))
            .distinct()
            .limit(MAX_FOLDERS)
            .toList();
    for (String target : targets) {
      // A script that computes where to go mostly goes to its own folder.
      folders.add(target.matches(LITERAL_PATH) ? directory.resolve(target) : home);
    }
    return folders;
  }

  private void add(Map<String, String> paths, Path folder, String word) {
    try {
      Path file = folder.resolve(word).toAbsolutePath().normalize();
      paths.put(
          (file.startsWith(directory) ? directory.relativize(file) : file).toString(),
          file.toString());
    } catch (InvalidPathException notAPath) {
      // This locale has no file of such a name.
    }
  }
}
