package dev.shakedown.results.imports.table;

import java.util.regex.Pattern;

/** Reads the columns that say whether a row's test passed. */
final class RowStatus {
  /** Matches the heading of a column of words, such as "status" or "test_result". */
  private static final Pattern STATUS_HEADING =
      Pattern.compile(
          "(?:.+_)?(?:status|result)|outcome|state|validation|verdict|health|pass_fail");

  private static final Pattern YES_OR_NO_HEADING =
      Pattern.compile("pass(?:ed)?|success|ok|healthy");
  private static final Pattern EXIT_CODE_HEADING =
      Pattern.compile("(?:exit|return)_?(?:code|status)|exit|rc");

  /** Matches "FAILED", "timed out after 5 s", and states of Slurm's jobs such as "NODE_FAIL". */
  private static final Pattern FAILED =
      Pattern.compile(
          "(?i)(?:fail(?:ed|ure)?|error|crash(?:ed)?|hung|hang|time[ d_]*out|wrong|aborted|killed"
              + "|faulty|bad|unhealthy|segfault|oom|out_of_memory|node_fail|boot_fail)\\b.*");

  private static final Pattern NO = Pattern.compile("(?i)false|no|n");

  /** Matches "139", "1.0", and Slurm's pair of an exit status and a signal, such as "0:9". */
  private static final Pattern EXIT_CODE = Pattern.compile("-?\\d{1,3}(?:[.,]0+|:\\d{1,3})?");

  private RowStatus() {}

  static boolean isStatus(String column) {
    return STATUS_HEADING.matcher(column).matches()
        || YES_OR_NO_HEADING.matcher(column).matches()
        || isExitCode(column);
  }

  static boolean isExitCode(String column) {
    return EXIT_CODE_HEADING.matcher(column).matches();
  }

  static boolean saysFailed(String column, String cell) {
    if (isExitCode(column) && EXIT_CODE.matcher(cell).matches()) {
      return cell.matches(".*[1-9].*");
    }
    if (YES_OR_NO_HEADING.matcher(column).matches() && NO.matcher(cell).matches()) {
      return true;
    }
    return isStatus(column) && FAILED.matcher(cell).matches();
  }
}
