package dev.shakedown.harness.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.ResourceUsage;
import dev.shakedown.results.model.SuccessCriteria;
import java.io.ByteArrayOutputStream;
import java.util.HashSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** All that is known of one child, built up from its events, and the faults that they show. */
final class ChildState {
  final Launch launch;
  final StatusLineParser status = new StatusLineParser();
  final ByteArrayOutputStream output = new ByteArrayOutputStream(0);
  private final Set<Integer> signalsSent = new HashSet<>();

  /** The first line that matched each pattern, by the pattern's number. */
  private final SortedMap<Integer, String> matches = new TreeMap<>();

  /** How much of the output came before the trial was frozen; negative if it never was. */
  private int outputBytesBeforeFreeze = -1;

  /** The end of its standard error, before the trial was frozen. */
  String errorTail = "";

  long pid;
  long keeperPid;
  long startedAtNs;
  long lastProgressNs;
  long signalledAtNs;
  @Nullable Exit exit;
  ResourceUsage usage = ResourceUsage.NONE;

  /** Whether it and everything that it started have ended. */
  boolean gone;

  boolean reusesKeeper;

  /** The processes that were still there a while after it had ended. */
  int orphans;

  /** A process of its that outlived SIGKILL. */
  @Nullable String survivor;

  /** The faults of its own that are what the scenario means to bring about. */
  Predicate<Fault> isExpected = fault -> false;

  @Nullable Fault expectedFault;

  /** Whether it is no fault when a process that it has left behind crashes. */
  boolean orphansMayCrash;

  boolean orphanCrashed;

  @Nullable String advice;

  ChildState(Launch launch, long nowNs) {
    this.launch = launch;
    this.startedAtNs = nowNs;
    this.lastProgressNs = nowNs;
  }

  /** Returns the fault that the event shows, if any. */
  @Nullable Fault apply(WardenEvent event) {
    switch (event.kind()) {
      case STARTED -> {
        pid = event.a();
        keeperPid = event.b();
        startedAtNs = event.atNs();
        markProgress(event.atNs());
      }
      case PRINTED -> markProgress(event.atNs());
      case ANNOUNCED -> {
        if (!event.text().startsWith("note ")) {
          markProgress(event.atNs());
        }
        return parseStatusLine(event.text(), event.atNs());
      }
      case SIGNALLED -> {
        signalledAtNs = signalsSent.isEmpty() ? event.atNs() : signalledAtNs;
        // The wait for a first signal's effect starts now; a repeat buys no more time.
        markProgress(signalledAtNs);
        signalsSent.add((int) event.a());
      }
      case EXITED -> {
        exit = new Exit((int) event.a(), (int) event.b(), event.atNs());
        return judgeExit(exit);
      }
      case OUTPUT -> output.writeBytes(event.copyOfBytes());
      case MATCHED -> matches.put((int) event.a(), event.text());
      case ERROR_TAIL -> errorTail = outputBytesBeforeFreeze < 0 ? event.text() : errorTail;
      case FLUSHED -> outputBytesBeforeFreeze = output.size();
      case GONE -> {
        gone = true;
        usage = new ResourceUsage(event.a(), event.b(), event.c());
        return exit == null || wasSignalled() ? null : judgeOutput();
      }
      case ORPHANED -> {
        orphans++;
        return fault(Outcome.LEAKED, Cause.LEFT_PROCESS, event.text()).withPid(event.a());
      }
      case ORPHAN_CRASHED -> {
        if (orphansMayCrash) {
          return null;
        }
        orphanCrashed = true;
        return fault(Outcome.CRASHED, Cause.ORPHAN_CRASHED, "")
            .withPid(event.a())
            .withSignal((int) event.b());
      }
      case SURVIVED -> {
        survivor = event.text() + " (pid " + event.a() + ")";
        return fault(Outcome.HUNG, Cause.SURVIVED_SIGKILL, event.text())
            .withPid(event.a())
            .withSurvivor(survivor);
      }
      case UNSTARTABLE -> {
        Integer errno = event.a() == 0 ? null : (int) event.a();
        return fault(Outcome.ERROR, Cause.CANNOT_START, event.text()).withCode(errno);
      }
      case LOST, READY -> {
        gone = true;
        return fault(Outcome.ERROR, Cause.SUPERVISION_LOST, "");
      }
    }
    return null;
  }

  /** Once a fault is forgiven, so is the bad exit that follows it. */
  boolean acceptsAsExpected(Fault shown) {
    if (isExpected.test(shown)) {
      expectedFault = expectedFault == null ? shown : expectedFault;
      return true;
    }
    return expectedFault != null && shown.outcome() == Outcome.FAILED;
  }

  /** What became of it, once it was asked to finish at this time. */
  String endingAfterStop(long stoppedAt) {
    boolean late = exit == null || exit.at() - stoppedAt >= launch.stopTimeouts().drain().toNanos();
    return status.isDone() ? "finished" : late ? "hung" : "failed";
  }

  /** If so, a signal could wedge MPS; and what looks hung may only be slow. */
  boolean mayHaveWorkInFlight() {
    return launch.stopTimeouts().mpsClient() && status.reached("allocation");
  }

  void markProgress(long time) {
    lastProgressNs = Math.max(lastProgressNs, time);
  }

  boolean isRunning() {
    return exit == null && !gone;
  }

  /** Whether it should be making progress. */
  boolean isBusy() {
    return isRunning() && (!status.isIdle() || !signalsSent.isEmpty());
  }

  /** Whether Shakedown sent it a real signal, after which any exit status is excused. */
  boolean wasSignalled() {
    return signalsSent.stream().anyMatch(signal -> signal != 0);
  }

  /** The first line that matched a pattern of failure. */
  @Nullable String failingLine() {
    return matches.headMap(launch.criteria().failOn().size()).values().stream()
        .findFirst()
        .orElse(null);
  }

  /** What it printed before the trial was frozen. */
  String outputBeforeFreeze() {
    return new String(
        output.toByteArray(),
        0,
        outputBytesBeforeFreeze < 0 ? output.size() : outputBytesBeforeFreeze,
        UTF_8);
  }

  /** What it printed after that, such as its answer to SIGTERM. */
  String outputAfterFreeze() {
    return outputBytesBeforeFreeze < 0
        ? ""
        : new String(
            output.toByteArray(),
            outputBytesBeforeFreeze,
            output.size() - outputBytesBeforeFreeze,
            UTF_8);
  }

  /** Such as {@code probe in compute}, or {@code probe in context (cuCtxCreate_v2)}. */
  String location() {
    String phase = status.phase();
    String call = status.call();
    String place = phase == null ? call : call == null ? phase : phase + " (" + call + ")";
    return launch.role() + (place == null ? "" : " in " + place);
  }

  /** Adds its role, and the phase and the call that it is in, to a fault. */
  Fault locate(Fault fault) {
    return fault.withRole(launch.role()).withPhase(status.phase()).withCall(status.call());
  }

  private @Nullable Fault parseStatusLine(String line, long at) {
    try {
      return status.parse(line, at, launch.role());
    } catch (RuntimeException malformed) {
      return fault(Outcome.ERROR, Cause.BAD_STATUS_LINE, line);
    }
  }

  private @Nullable Fault judgeExit(Exit end) {
    if (end.signal() != 0) {
      return signalsSent.contains(end.signal()) ? null : locate(end.toFault(launch.role()));
    }
    if (wasSignalled()) {
      return null;
    }
    if (launch.printsStatusLines()
        && !status.hasLines()) { // a broken installation, not a broken host
      return fault(Outcome.ERROR, Cause.EXITED_AT_START, "").withCode(end.status());
    }
    if (!launch.criteria().okExits().contains(end.status())) {
      return locate(end.toFault(launch.role()));
    }
    if (launch.printsStatusLines() && !status.isDone()) {
      return locate(Fault.of(Outcome.FAILED, Cause.EXITED_EARLY));
    }
    return null;
  }

  private @Nullable Fault judgeOutput() {
    SuccessCriteria criteria = launch.criteria();
    if (failingLine() != null) {
      return fault(Outcome.FAILED, Cause.FAILURE_PATTERN, "");
    }
    for (int i = 0; i < criteria.expect().size(); i++) {
      if (!matches.containsKey(criteria.failOn().size() + i)) {
        return fault(Outcome.FAILED, Cause.MISSING_OUTPUT, criteria.expect().get(i));
      }
    }
    return null;
  }

  private Fault fault(Outcome outcome, Cause cause, String message) {
    return Fault.of(outcome, cause, message).withRole(launch.role());
  }
}
