package dev.shakedown.results.report;

import dev.shakedown.results.model.Link;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.function.Predicate;

/** The one-line account of a run that stands beside its verdict. */
public final class Headline {
  private Headline() {}

  public static String of(Summary summary) {
    long ran = count(summary, result -> result.trials() > 0);
    long failed = count(summary, result -> result.verdict() == Verdict.FAIL);
    long skipped = count(summary, result -> result.skipped() != null);
    long flagged =
        count(
            summary,
            result -> !result.flags().isEmpty() || result.links().stream().anyMatch(Link::slow));
    String time = Formats.elapsed(Duration.ofNanos(summary.elapsedNs()));
    return (summary.emulated() ? "Emulated hardware. " : "")
        + summary.conditions().nameUnhealthyParts(summary.host())
        + Formats.count(summary.trials(), "trial")
        + " at "
        + Formats.count(ran, "point")
        + (summary.elapsedNs() == 0 ? "" : " in " + time)
        + "; "
        + (failed == 0 ? "no point" : Formats.count(failed, "point"))
        + " failed"
        + (flagged == 0 ? "" : ", " + flagged + " flagged")
        + (skipped == 0 ? "." : ", " + skipped + " skipped.");
  }

  private static long count(Summary summary, Predicate<PointResult> which) {
    return summary.results().stream().filter(which).count();
  }
}
