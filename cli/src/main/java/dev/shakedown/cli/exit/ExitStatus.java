package dev.shakedown.cli.exit;

import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.summary.Verdict;

/** The exit statuses of every command. An interruption gives 128 plus the signal's number. */
public final class ExitStatus {
  public static final int PASS = 0;
  public static final int FAIL = 1;
  public static final int BAD_INPUT = 2;
  public static final int INCONCLUSIVE = 3;
  public static final int OWN_FAULT = 4;

  private ExitStatus() {}

  public static int of(Summary summary, boolean ownFault) {
    return of(summary.verdict(), ownFault || summary.hasErrors());
  }

  public static int of(Verdict verdict, boolean ownFault) {
    return verdict == Verdict.FAIL
        ? FAIL
        : ownFault ? OWN_FAULT : verdict == Verdict.PASS ? PASS : INCONCLUSIVE;
  }
}
