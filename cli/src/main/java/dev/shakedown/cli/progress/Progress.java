package dev.shakedown.cli.progress;

import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.run.RunProgress;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/** A bar on a terminal, and plain lines elsewhere. Failures are printed as they happen. */
public abstract sealed class Progress implements AutoCloseable permits BarProgress, LineProgress {
  final PrintWriter err;
  final RunProgress ledger;
  private boolean estimated;

  Progress(PrintWriter err, RunProgress runProgress) {
    this.err = err;
    this.ledger = runProgress;
  }

  public static Progress start(PrintWriter err, RunProgress runProgress, Path folder) {
    Plan plan = runProgress.plan();
    String size =
        plan.durationNs() == null
            ? Formats.count(plan.totalTrials(), "trial")
            : Formats.elapsed(Duration.ofNanos(plan.durationNs()));
    String what =
        plan.suite() != null
            ? plan.suite()
            : plan.scenarios().stream().map(ScenarioInfo::name).collect(joining(", "));
    String resumed = runProgress.trials() == 0 ? "" : ", from trial " + (runProgress.trials() + 1);
    err.println(Formats.line("Running " + what + " (" + size + resumed + ") into " + folder));
    return onTerminal() && plan.totalTrials() > 0
        ? new BarProgress(err, runProgress)
        : new LineProgress(err, runProgress);
  }

  public final void trialEnded(TrialRecord trial) {
    // Only the first few of a kind have evidence, which also keeps a flood off the screen.
    if (trial.fault() != null && trial.evidence() != null) {
      String scenario = ledger.plan().points().get(trial.point()).scenario();
      say(
          Formats.line(
              "trial "
                  + trial.number()
                  + ", "
                  + scenario
                  + ": "
                  + trial.outcome()
                  + ": "
                  + trial.fault().detail()));
    }
    if (!estimated && ledger.plan().hunt() != null && ledger.plan().durationNs() == null) {
      ledger
          .timeLeft()
          .ifPresent(
              left -> {
                estimated = true;
                say(
                    "At this pace, "
                        + Formats.count(total(), "trial")
                        + " will take about "
                        + Formats.elapsed(
                            left.plus(ledger.elapsed())
                                .plusMillis(999)
                                .truncatedTo(ChronoUnit.SECONDS))
                        + ".");
              });
    }
    advance();
  }

  @Override
  public abstract void close();

  abstract void say(String line);

  abstract void advance();

  /** In trials, or in seconds for a run that is bounded by time. */
  final long total() {
    Long duration = ledger.plan().durationNs();
    return Math.max(
        1,
        duration == null ? ledger.plan().totalTrials() : TimeUnit.NANOSECONDS.toSeconds(duration));
  }

  final long done() {
    return Math.min(
        total(),
        ledger.plan().durationNs() == null ? ledger.trials() : ledger.elapsed().toSeconds());
  }

  /** Such as {@code 197 ok, 3 hung; 1 min 5 s left}. */
  final String status() {
    String left =
        ledger
            .timeLeft()
            .filter(time -> time.toSeconds() > 0)
            .map(time -> "; " + Formats.elapsed(time.truncatedTo(ChronoUnit.SECONDS)) + " left")
            .orElse("");
    return Formats.counts(ledger.outcomes()) + left;
  }

  /** {@link System#console} tells only of standard input and output. */
  private static boolean onTerminal() {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
      return device.matches("/dev/(pts/\\d+|tty.*)") && !"dumb".equals(System.getenv("TERM"));
    } catch (IOException e) {
      return false;
    }
  }
}
