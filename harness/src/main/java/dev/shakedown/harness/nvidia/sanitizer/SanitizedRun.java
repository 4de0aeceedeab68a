package dev.shakedown.harness.nvidia.sanitizer;

import dev.shakedown.harness.Trial;
import dev.shakedown.harness.evidence.ErrorLine;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Exit;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one client fared under compute-sanitizer, whose exit status alone says little: it is 0 over a
 * target that crashed.
 *
 * @param fault null if the target finished, and the tool exited with 0 and told of no error
 */
public record SanitizedRun(Child child, Ending ending, @Nullable Fault fault) {
  static final String ROLE = "target";
  static final String WITHOUT_CUDA = "--require-cuda-init=no";
  static final String TARGET_DIED = "process didn't terminate successfully";

  private static final String TIMED_OUT = "No attachable process found";
  private static final String PREFIX = "========= ";
  private static final Pattern ERROR =
      Pattern.compile(
          "^(Internal Sanitizer )?(Error|ERROR|FATAL)\\b(?! SUMMARY: 0 )|SUMMARY: .*\\b[1-9]\\d*"
              + " error");

  /** In words that follow a count. */
  public enum Ending {
    FINISHED,
    TIMED_OUT,
    CRASHED,
    FAILED,
    LEFT_PROCESSES;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  /** Runs them all at once and to their ends, so that one's failure hides no other's. */
  public static List<SanitizedRun> together(Trial trial, int count, Launch launch) {
    List<Child> children =
        Stream.generate(() -> trial.start(launch).expectFault(SanitizedRun::isJudgedHere))
            .limit(count)
            .toList();
    return children.stream().map(SanitizedRun::await).toList();
  }

  /** Ends the trial, unless all finished. */
  public static List<SanitizedRun> requireAll(List<SanitizedRun> runs) {
    SanitizedRun worst =
        Collections.min(
            runs,
            Comparator.comparing(run -> run.fault == null ? Outcome.OK : run.fault.outcome()));
    if (worst.fault == null) {
      return runs;
    }
    String tally =
        "; of "
            + runs.size()
            + " at once, "
            + Formats.tally(runs.stream().map(SanitizedRun::ending));
    throw worst.child.fail(
        new Fault(
            worst.fault.outcome(),
            worst.fault.signature(),
            worst.fault.detail() + (runs.size() > 1 ? tally : "")));
  }

  public Duration time() {
    return Duration.ofNanos(child.awaitExit().at() - child.startedAt());
  }

  /** A target that dies before its first word is, here, no fault of Shakedown's. */
  private static boolean isJudgedHere(Fault fault) {
    return Set.of(Outcome.FAILED, Outcome.CRASHED, Outcome.LEAKED).contains(fault.outcome())
        || (fault.outcome() == Outcome.ERROR && fault.detail().endsWith("as it started"));
  }

  private static SanitizedRun await(Child child) {
    int left = child.awaitLeftovers();
    Exit exit = child.exit().orElseThrow();
    List<String> said =
        child
            .output()
            .lines()
            .filter(line -> line.startsWith(PREFIX))
            .map(line -> line.substring(PREFIX.length()).strip())
            .toList();
    Optional<String> error = said.stream().filter(ERROR.asPredicate()).findFirst();
    String account =
        "compute-sanitizer "
            + exit
            + error.map(line -> ": \"" + ErrorLine.shortened(line) + "\"").orElse("");
    Optional<Fault> seen = child.forgiven();
    if (exit.signal() != 0) {
      return new SanitizedRun(child, Ending.CRASHED, new Fault(Outcome.CRASHED, account, account));
    }
    if (said.stream().anyMatch(line -> line.contains(TARGET_DIED))) {
      return new SanitizedRun(
          child,
          Ending.CRASHED,
          Fault.of(Outcome.CRASHED, "the target crashed, and compute-sanitizer " + exit));
    }
    if (error.isPresent() || exit.status() != 0) {
      Fault fault = new Fault(Outcome.FAILED, account, account);
      return new SanitizedRun(
          child,
          account.contains(TIMED_OUT) ? Ending.TIMED_OUT : Ending.FAILED,
          seen.filter(other -> other.detail().startsWith(ROLE + ": "))
              .map(fault::mentioning)
              .orElse(fault));
    }
    if (seen.isEmpty()) {
      return new SanitizedRun(child, Ending.FINISHED, null);
    }
    return switch (seen.get().outcome()) {
      case LEAKED ->
          new SanitizedRun(
              child,
              Ending.LEFT_PROCESSES,
              Fault.of(
                  Outcome.LEAKED,
                  seen.get().signature().replaceFirst(ROLE, "compute-sanitizer")
                      + (left > 1 ? ", and " + (left - 1) + " more" : "")));
      case CRASHED -> new SanitizedRun(child, Ending.CRASHED, seen.get());
      default ->
          new SanitizedRun(
              child,
              Ending.FAILED,
              new Fault(
                  Outcome.FAILED,
                  "the target gave no end record, though " + account,
                  "the target gave no end record, though " + account + "; " + seen.get().detail()));
    };
  }
}
