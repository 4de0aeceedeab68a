package dev.shakedown.harness.evidence;

import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.process.FailedProcess;
import dev.shakedown.harness.process.ProcessOutput;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.Quote;
import dev.shakedown.results.model.Signals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A trial's fault with its final signature, and the evidence for it.
 *
 * @param files by name
 */
public record Diagnosis(Fault fault, Map<String, String> files) {
  private static final int MAX_NAMED = 3;
  private static final int SIGABRT = 6;
  private static final Pattern JVM_OUT_OF_MEMORY =
      Pattern.compile(
          "There is insufficient memory for the Java Runtime|java\\.lang\\.OutOfMemoryError");
  private static final Pattern JVM_CRASH =
      Pattern.compile("(?s)#  (SIG[A-Z]+) \\(.{0,1000}?# C  \\[([^+\\]]+)[^\\]]*](?: +(\\w+))?");

  /** Shakedown's programs name their own phase and fault. For any other, this reads the signs. */
  public static Diagnosis of(Fault fault, TrialProcesses processes, ProcessTreeSnapshot snapshot) {
    FailedProcess failedProcess = processes.culprit();
    List<HangLocation> stuck =
        stuck(snapshot, failedProcess == null ? Duration.ZERO : failedProcess.silence());
    Map<String, String> files = new LinkedHashMap<>();
    for (ProcessOutput processOutput : processes.transcripts()) {
      files.put(
          (files.size() + 1) + "-" + processOutput.role().replaceAll("\\W+", "-") + ".txt",
          processOutput.text());
    }
    files.put("processes.txt", snapshot.print());
    // After a crash or an exit, whatever is still alive is not the culprit.
    boolean culpritLives =
        Set.of(Outcome.HUNG, Outcome.SLOW, Outcome.LEAKED).contains(fault.outcome());
    Optional<CrashDump> crash =
        snapshot.crashes.stream()
            .min(
                Comparator.comparing(
                    each -> failedProcess == null || each.pid() != failedProcess.pid()));
    Stream<String> stacks =
        culpritLives
            ? stuck.stream().map(HangLocation::stack)
            : crash.map(CrashDump::print).stream();
    files.put(
        RunFolder.STACK_FILE, stacks.filter(stack -> !stack.isEmpty()).findFirst().orElse(""));
    files.values().removeIf(String::isEmpty);
    if (failedProcess == null) {
      return new Diagnosis(fault, files);
    }
    Fault named =
        failedProcess.announces()
            ? namingCall(seenThroughJvm(fault, failedProcess), failedProcess, snapshot)
            : ofRank(fault, failedProcess, snapshot)
                .orElseGet(() -> refine(fault, failedProcess, stuck, crash));
    if (failedProcess.advice() != null) {
      named = named.withNote(failedProcess.advice());
    }
    return new Diagnosis(named.withSurvivor(fault.survivor()), files);
  }

  private static Optional<Fault> ofRank(
      Fault fault, FailedProcess failedProcess, ProcessTreeSnapshot snapshot) {
    return Set.of(Outcome.CRASHED, Outcome.HUNG, Outcome.FAILED).contains(fault.outcome())
        ? RankCrash.diagnose(fault, Optional.empty(), failedProcess.output(), snapshot)
        : Optional.empty();
  }

  /**
   * A JVM turns a crash in native code into SIGABRT, once it has printed where that was. One that
   * has hit a limit says nothing about the host.
   */
  private static Fault seenThroughJvm(Fault fault, FailedProcess failedProcess) {
    if (fault.outcome() != Outcome.WRONG
        && JVM_OUT_OF_MEMORY.matcher(failedProcess.output()).find()) {
      return Fault.of(Outcome.ERROR, Cause.JVM_OUT_OF_MEMORY);
    }
    Matcher report = JVM_CRASH.matcher(failedProcess.output());
    if (fault.outcome() != Outcome.CRASHED || fault.signal() != SIGABRT || !report.find()) {
      return fault;
    }
    String function = report.group(3) == null ? "" : report.group(3) + " of ";
    return fault
        .withSignal(Signals.numberOf(report.group(1)))
        .withPlace(function + report.group(2));
  }

  /** A timed loop announces none of its calls, so one that hangs is named by its stack. */
  private static Fault namingCall(
      Fault fault, FailedProcess failedProcess, ProcessTreeSnapshot snapshot) {
    if (fault.outcome() != Outcome.HUNG || (fault.phase() != null && fault.call() != null)) {
      return fault;
    }
    return snapshot.processes.stream()
        .filter(view -> view.pid == failedProcess.pid())
        .flatMap(view -> HangLocation.apiCall(view).stream())
        .findAny()
        .map(fault::withPlace)
        .orElse(fault);
  }

  private static Fault refine(
      Fault fault,
      FailedProcess failedProcess,
      List<HangLocation> stuck,
      Optional<CrashDump> crash) {
    if (fault.outcome() == Outcome.HUNG && !stuck.isEmpty()) {
      String where =
          stuck.stream()
              .filter(each -> each.weight() == stuck.get(0).weight())
              .map(HangLocation::text)
              .distinct()
              .sorted()
              .limit(MAX_NAMED)
              .collect(joining("; "));
      Optional<String> line =
          stuck.get(0).weight() > 0 ? Optional.empty() : ErrorLine.last(failedProcess.output());
      return fault.withCause(Cause.STUCK).withPlace(where).withQuote(quote(line));
    }
    if (fault.outcome() == Outcome.CRASHED || fault.outcome() == Outcome.FAILED) {
      Fault located = crash.map(dump -> withCrashSite(fault, dump, failedProcess)).orElse(fault);
      boolean hasSite =
          located.place() != null
              || crash.filter(dump -> dump.pid() != failedProcess.pid()).isPresent();
      // A program that exits has usually said why. One that crashes was cut off in mid-progress.
      String lastWords =
          hasSite
              ? ""
              : fault.outcome() == Outcome.CRASHED
                  ? failedProcess.complaint()
                  : failedProcess.output();
      Optional<String> line =
          failedProcess.matchedLine() != null
              ? ErrorLine.last(failedProcess.matchedLine())
              : ErrorLine.likeAnError(failedProcess.output()).or(() -> ErrorLine.last(lastWords));
      return located.withQuote(quote(line));
    }
    return fault;
  }

  private static Fault withCrashSite(Fault fault, CrashDump crash, FailedProcess failedProcess) {
    Fault placed = fault.withPlace(HangLocation.ofCrash(crash.frames()));
    return crash.pid() == failedProcess.pid()
        ? placed
        : placed.withCrashedChild(crash.name(), crash.signal());
  }

  /**
   * The processes that matter, the most telling first. One that is much younger than the hang is
   * its parent's polling, and one with a lasting child is most likely waiting for that child.
   */
  private static List<HangLocation> stuck(ProcessTreeSnapshot snapshot, Duration silence) {
    double young = (double) silence.toMillis() / 2000;
    List<ProcessSnapshot> lasting =
        snapshot.processes.stream()
            .filter(view -> view.isAlive() && view.ageSeconds() >= young)
            .toList();
    List<HangLocation> stuck = new ArrayList<>();
    for (ProcessSnapshot view : lasting) {
      Predicate<ProcessSnapshot> isChild =
          other -> other.fact("parent").equals(Long.toString(view.pid));
      boolean parent = lasting.stream().anyMatch(isChild);
      boolean polls =
          !parent && snapshot.processes.stream().anyMatch(isChild.and(ProcessSnapshot::isAlive));
      HangLocation where = HangLocation.of(view, polls);
      if (!parent || where.weight() > 1) {
        stuck.add(where);
      }
    }
    stuck.sort(Comparator.comparingInt(HangLocation::weight).reversed());
    return stuck;
  }

  private static @Nullable Quote quote(Optional<String> line) {
    if (line.isEmpty()) {
      return null;
    }
    String masked = ErrorLine.masked(line.get());
    return new Quote(masked.isEmpty() ? null : masked, ErrorLine.shortened(line.get()));
  }
}
