package dev.shakedown.results.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Tells programs and scripts from data, and lists the files that a command or a script may name.
 */
public final class ProgramFiles {
  private static final Pattern SYSTEM =
      Pattern.compile("/(usr|s?bin|lib\\w*|etc|opt|proc|sys|dev|snap|nix)/.*");
  private static final Pattern SCRIPT = Pattern.compile(".*\\.(sh|bash|py|pl|rb|js|jl|lua|tcl|R)");
  private static final Pattern INTERPRETER =
      Pattern.compile("(.*/)?((ba|da|k|z|t?c)?sh|python[\\d.]*|perl|ruby|source)");
  private static final Pattern IMPORT = Pattern.compile("(?m)^\\h*(?:from|import) (\\w[\\w.]*)");
  private static final Pattern WORD = Pattern.compile("[^\\s\"'`;|&<>()=,:$\\x00]{1,4096}");

  /** ELF types 2 and 3 can run, and type 4 is a core dump. */
  private static final int ELF_TYPE_OFFSET = 16;

  private ProgramFiles() {}

  /** The mode alone proves nothing, since some file systems give every file mode 755. */
  public static boolean isProgram(Path file) {
    if (SCRIPT.matcher(file.toString()).matches()) {
      return true;
    }
    try (InputStream input = Files.newInputStream(file)) {
      String start = new String(input.readNBytes(ELF_TYPE_OFFSET + 2), ISO_8859_1);
      if (start.startsWith("\177ELF") && start.length() == ELF_TYPE_OFFSET + 2) {
        int type =
            start.charAt(ELF_TYPE_OFFSET)
                + start.charAt(ELF_TYPE_OFFSET + 1); // in either byte order
        return Files.isExecutable(file) && (type == 2 || type == 3);
      }
      return start.startsWith("#!");
    } catch (IOException unreadable) {
      return false;
    }
  }

  /**
   * Returns whether the command runs this argument, which is then a script even without a #! line.
   */
  public static boolean isRun(List<String> command, int index) {
    return index == 0 || INTERPRETER.matcher(command.get(index - 1)).matches();
  }

  /** Returns whether the path belongs to the host's installation, and not to the user. */
  public static boolean isSystemFile(Path file) {
    return SYSTEM.matcher(file.toString()).matches();
  }

  /** Returns the words of an argument that could be paths, the whole argument first. */
  public static List<String> wordsOfArgument(String argument) {
    List<String> words = new ArrayList<>(List.of(argument));
    wordsOf(argument).stream().filter(word -> !word.equals(argument)).forEach(words::add);
    return words;
  }

  /**
   * Returns the words of a script that could be paths, and the Python modules beside it that it
   * imports.
   */
  public static List<String> namedIn(String script, String text) {
    List<String> words = new ArrayList<>(wordsOf(text));
    if (script.endsWith(".py") || text.startsWith("#!")) {
      for (MatchResult module : IMPORT.matcher(text).results().toList()) {
        String file = module.group(1).replace('.', '/') + ".py";
        words.add(Path.of(script).resolveSibling(file).toString());
      }
    }
    return words;
  }

  static List<String> wordsOf(String text) {
    return WORD.matcher(text).results().map(MatchResult::group).distinct().toList();
  }
}
