package dev.shakedown.cli.hardware;

import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Clock;
import dev.shakedown.harness.process.Exit;
import dev.shakedown.harness.process.ProcFiles;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.text.FileErrors;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps of the check one by one, each within its share of the time. It writes the archive
 * again after each step, so that a check that is killed still leaves one.
 */
final class StepRunner implements AutoCloseable {
  private static final Duration MAX_TIME_FOR_FACTS = Duration.ofSeconds(25);

  /** The end of a step's time is kept for its command to write its report after SIGTERM. */
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(3);

  /** A step whose time is over. Its command may still be stopping. */
  private record FinishedStep(
      String name,
      Path folder,
      StepProcess process,
      Duration duration,
      @Nullable String stopReason,
      boolean hasVerdict) {}

  private final Path archivePath;
  private final TimeBudget budget;
  private final Cancellation cancellation;
  private final Consumer<String> progress;
  private final Supervisor supervisor;
  private final Path workFolder;
  private final CheckArchive archive;
  private final long startedNs;
  private final List<String> pendingNames = new ArrayList<>();
  private final List<FinishedStep> finished = new ArrayList<>();
  private final List<StepProcess> processes = new ArrayList<>();
  private final List<NotChecked> notChecked = new ArrayList<>();
  private boolean emulated;

  StepRunner(
      Path archivePath,
      Duration timeLimit,
      Clock clock,
      Cancellation cancellation,
      Consumer<String> progress)
      throws IOException {
    this.archivePath = archivePath;
    this.budget = new TimeBudget(timeLimit);
    this.cancellation = cancellation;
    this.progress = progress;
    startedNs = clock.nanoTime();
    supervisor = Supervisor.open(clock);
    // The warden removes this folder when the JVM has gone, however it ends.
    workFolder = supervisor.sharedFolder("check");
    archive =
        new CheckArchive(archivePath, workFolder, CheckArchive.MAX_BYTES, ProcessSecrets::hideIn);
  }

  /** Sets the names of the steps that are still to come. They share the time that is left. */
  void setPendingSteps(List<String> names) {
    pendingNames.clear();
    pendingNames.addAll(names);
  }

  void addNotChecked(NotChecked item) {
    notChecked.add(item);
  }

  void markEmulated() {
    emulated = true;
  }

  Path nextFolder(String name) {
    return workFolder.resolve(String.format("%02d-%s", finished.size() + 1, name));
  }

  /** Starts a command that runs beside the steps until the check ends. */
  void startInBackground(String name, List<String> command) throws IOException {
    processes.add(new StepProcess(supervisor, workFolder.resolve(name), command));
  }

  /** Runs the first pending step. A step without a verdict only gathers facts. */
  void runNext(Path folder, List<String> command, boolean hasVerdict) throws IOException {
    if (cancellation.isRequested()) {
      return;
    }
    Duration start = elapsed();
    Duration timeLimit = budget.limitOfNextStep(start, pendingNames.size());
    if (!hasVerdict) {
      timeLimit = Collections.min(List.of(timeLimit, MAX_TIME_FOR_FACTS));
    }
    Duration timeToStop = Collections.min(List.of(TIME_TO_STOP, timeLimit.dividedBy(4)));
    StepProcess process = new StepProcess(supervisor, folder, command);
    processes.add(process);
    String stopReason = null;
    if (!process.exitsWithin(timeLimit.minus(timeToStop), cancellation)) {
      stopReason =
          cancellation.isRequested()
              ? "the check was interrupted"
              : "it did not finish within its time limit of " + Formats.elapsed(timeLimit);
      process.stopsWithin(timeToStop);
    }
    FinishedStep step =
        new FinishedStep(
            pendingNames.remove(0),
            folder,
            process,
            elapsed().minus(start),
            stopReason,
            hasVerdict);
    finished.add(step);
    progress.accept(CheckResult.lineOf(judge(step)));
    try {
      writeArchive();
    } catch (IOException e) {
      progress.accept("  cannot write " + archivePath + " now: " + FileErrors.explain(e));
    }
  }

  /** Judges every step again, since a command that was stopped may print its result later. */
  CheckResult writeArchive() throws IOException {
    List<NotChecked> allNotChecked = new ArrayList<>(notChecked);
    if (!pendingNames.isEmpty()) {
      allNotChecked.add(
          NotChecked.required(
              String.join(", ", pendingNames), "the check was stopped before it got that far"));
    }
    List<Step> steps = finished.stream().map(StepRunner::judge).toList();
    return archive.write(
        CheckResult.of(ProcFiles.hostName(), emulated, elapsed(), steps, allNotChecked));
  }

  /** The warden outlives the JVM for as long as any command needs to stop cleanly. */
  @Override
  public void close() throws IOException {
    Duration deadline = elapsed().plus(TIME_TO_STOP);
    boolean allStopped = true;
    for (StepProcess process : processes) {
      allStopped &= process.stopsWithin(deadline.minus(elapsed()));
    }
    if (allStopped) {
      supervisor.close();
    } else {
      progress.accept("  some of the check's processes are still stopping; they stay supervised");
    }
  }

  private static Step judge(FinishedStep step) {
    Exit exit = step.process.exit().orElse(null);
    Integer status = exit != null && exit.signal() == 0 ? exit.status() : null;
    StepJudge judge =
        new StepJudge(
            step.name,
            String.valueOf(step.folder.getFileName()),
            step.duration,
            step.stopReason,
            status);
    if (!step.hasVerdict) {
      return judge.ofFacts();
    }
    return judge.of(StepOutput.read(step.folder.resolve(StepProcess.OUTPUT)).orElse(null));
  }

  private Duration elapsed() {
    return supervisor.clock().since(startedNs);
  }
}
