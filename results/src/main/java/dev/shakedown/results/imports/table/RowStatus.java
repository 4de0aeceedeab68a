package dev.shakedown.results.imports.table;

import java.util.regex.Pattern;

/** The columns of a table that say whether a row's test worked. */
final class RowStatus {
  private static final Pattern IN_WORDS =
      Pattern.compile(
          "(?:.+_)?(?:status|result)|outcome|state|validation|verdict|health|pass_fail");
  private static final Pattern YES_OR_NO = Pattern.compile("pass(?:ed)?|success|ok|healthy");
  private static final Pattern EXIT_CODE =
      Pattern.compile("(?:exit|return)_?(?:code|status)|exit|rc");

  /** The last few are states of Slurm's jobs. */
  private static final Pattern FAILED =
      Pattern.compile(
          "(?i)(?:fail(?:ed|ure)?|error|crash(?:ed)?|hung|hang|time[ d_]*out|wrong|aborted|killed"
              + "|faulty|bad|unhealthy|segfault|oom|out_of_memory|node_fail|boot_fail)\\b.*");

  private static final Pattern NO = Pattern.compile("(?i)false|no|n");

  /** Slurm gives the exit status and the signal, as in {@code 0:9}. */
  private static final Pattern CODE = Pattern.compile("-?\\d{1,3}(?:[.,]0+|:\\d{1,3})?");

  private RowStatus() {}

  static boolean isColumn(String name) {
    return IN_WORDS.matcher(name).matches() || YES_OR_NO.matcher(name).matches() || isCode(name);
  }

  /** Whether the column is a status even if it holds numbers. */
  static boolean isCode(String name) {
    return EXIT_CODE.matcher(name).matches();
  }

  static boolean saysFailed(String name, String cell) {
    if (isCode(name) && CODE.matcher(cell).matches()) {
      return cell.matches(".*[1-9].*");
    }
    if (YES_OR_NO.matcher(name).matches() && NO.matcher(cell).matches()) {
      return true;
    }
    return isColumn(name) && FAILED.matcher(cell).matches();
  }
}
