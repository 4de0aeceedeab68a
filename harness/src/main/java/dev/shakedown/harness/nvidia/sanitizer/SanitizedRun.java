package dev.shakedown.harness.nvidia.sanitizer;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.Trial;
import dev.shakedown.harness.evidence.ErrorLine;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Exit;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.Quote;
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
 * How one client ended under compute-sanitizer. The tool's exit status alone says little, since it
 * is 0 even if the target crashed.
 *
 * @param fault null if the target finished, and the tool reported no error and exited with 0
 */
public record SanitizedRun(Child child, Ending ending, @Nullable Fault fault) {
  static final String ROLE = "target";
  private static final String TOOL = Sanitizer.PROGRAM;
  static final String WITHOUT_CUDA = "--require-cuda-init=no";
  static final String TARGET_DIED = "process didn't terminate successfully";

  private static final String TIMED_OUT = "No attachable process found";
  private static final String PREFIX = "========= ";
  private static final Pattern ERROR =
      Pattern.compile(
          "^(Internal Sanitizer )?(Error|ERROR|FATAL)\\b(?! SUMMARY: 0 )|SUMMARY: .*\\b[1-9]\\d*"
              + " error");

  /** How a run ended. Its text can follow a count, as in "3 timed out". */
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

  /** Starts all the runs at once and waits for each, so that one failure hides no other. */
  public static List<SanitizedRun> runAtOnce(Trial trial, int count, Launch launch) {
    List<Child> children =
        Stream.generate(() -> trial.start(launch).expectFault(SanitizedRun::isJudgedHere))
            .limit(count)
            .toList();
    return children.stream().map(SanitizedRun::await).toList();
  }

  /** Fails the trial with the worst fault among the runs, or returns them if all finished. */
  public static List<SanitizedRun> requireAllFinished(List<SanitizedRun> runs) {
    SanitizedRun worst =
        Collections.min(
            runs,
            Comparator.comparing(run -> run.fault == null ? Outcome.OK : run.fault.outcome()));
    if (worst.fault == null) {
      return runs;
    }
    String counts =
        "of "
            + runs.size()
            + " at once, "
            + Formats.counts(runs.stream().map(SanitizedRun::ending));
    throw worst.child.fail(runs.size() > 1 ? worst.fault.withNote(counts) : worst.fault);
  }

  public Duration time() {
    return Duration.ofNanos(child.awaitExit().at() - child.startedAt());
  }

  /**
   * Under the tool, a target that exits before its first status line is no error of Shakedown's.
   */
  private static boolean isJudgedHere(Fault fault) {
    return Set.of(Outcome.FAILED, Outcome.CRASHED, Outcome.LEAKED).contains(fault.outcome())
        || fault.cause() == Cause.EXITED_AT_START;
  }

  private static SanitizedRun await(Child child) {
    int leftProcesses = child.awaitOrphans();
    Exit exit = child.exit().orElseThrow();
    List<String> messages =
        child
            .output()
            .lines()
            .filter(line -> line.startsWith(PREFIX))
            .map(line -> line.substring(PREFIX.length()).strip())
            .toList();
    Optional<String> error = messages.stream().filter(ERROR.asPredicate()).findFirst();
    // The tool's messages are the same in every trial, so the signature quotes them unmasked.
    Quote quote = error.map(ErrorLine::shortened).map(line -> new Quote(line, line)).orElse(null);
    Fault ofTool = exit.toFault(TOOL).withQuote(quote);
    Fault ofTarget = child.expectedFault().orElse(null);
    if (exit.signal() != 0) {
      return new SanitizedRun(child, Ending.CRASHED, ofTool);
    }
    if (messages.stream().anyMatch(line -> line.contains(TARGET_DIED))) {
      Fault crash = Fault.of(Outcome.CRASHED, "the target crashed, and " + TOOL + " " + exit);
      return new SanitizedRun(child, Ending.CRASHED, crash);
    }
    if (error.isPresent() || exit.status() != 0) {
      boolean timedOut = error.isPresent() && error.get().contains(TIMED_OUT);
      boolean targetReported = ofTarget != null && ofTarget.cause() == Cause.REPORTED;
      return new SanitizedRun(
          child,
          timedOut ? Ending.TIMED_OUT : Ending.FAILED,
          targetReported ? ofTool.withAccompanying(requireNonNull(ofTarget)) : ofTool);
    }
    return ofTarget == null
        ? new SanitizedRun(child, Ending.FINISHED, null)
        : afterCleanExit(child, ofTarget, leftProcesses);
  }

  /** Judges a run that had a fault, although the tool printed no error and exited with 0. */
  private static SanitizedRun afterCleanExit(Child child, Fault seen, int leftProcesses) {
    return switch (seen.outcome()) {
      case LEAKED -> {
        String more = leftProcesses > 1 ? ", and " + (leftProcesses - 1) + " more" : "";
        String message = TOOL + " left " + seen.message() + " running" + more;
        yield new SanitizedRun(child, Ending.LEFT_PROCESSES, Fault.of(Outcome.LEAKED, message));
      }
      case CRASHED -> new SanitizedRun(child, Ending.CRASHED, seen);
      default -> {
        String message = "the target gave no end record, though " + TOOL + " exited with status 0";
        Fault fault = new Fault(Outcome.FAILED, message, message).withAccompanying(seen);
        yield new SanitizedRun(child, Ending.FAILED, fault);
      }
    };
  }
}
