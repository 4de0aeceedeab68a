package dev.shakedown.cli.run;

import dev.shakedown.cli.exit.SignalTrap;
import dev.shakedown.cli.options.OutputOptions;
import dev.shakedown.cli.progress.Progress;
import dev.shakedown.harness.ScenarioCatalog;
import dev.shakedown.harness.hunt.HuntRunner;
import dev.shakedown.harness.load.LoadMeter;
import dev.shakedown.harness.monitor.StopReason;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.StopTimeouts;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.run.RunProgress;
import dev.shakedown.harness.run.Runner;
import dev.shakedown.harness.run.ScenarioRunner;
import dev.shakedown.harness.run.TrialRecorder;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.folder.RunWriter;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.text.FileErrors;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** One stretch of running trials, from opening the run folder to the exit status. */
final class RunSession {
  private final OutputOptions output;
  private final RunProgress runProgress;
  private final Runner runner;

  /** Opens the run folder, and enters what it already holds in the ledger. */
  interface FolderOpener {
    RunWriter open(RunProgress runProgress) throws IOException;
  }

  RunSession(OutputOptions output, Plan plan) {
    this.output = output;
    this.runProgress = new RunProgress(plan);
    this.runner =
        plan.hunt() == null
            ? new ScenarioRunner(ScenarioCatalog.load())
            : new HuntRunner(StopTimeouts.DEFAULT);
  }

  int run(FolderOpener opener) throws IOException {
    try (Supervisor supervisor = Supervisor.open()) {
      runner.check(runProgress.plan(), supervisor);
      SignalTrap signals = SignalTrap.trap();
      Path folder;
      boolean sound;
      try (RunWriter writer = opener.open(runProgress)) {
        folder = writer.folder();
        if (writer.cutBytes() > 0) {
          output.warn(
              "cut "
                  + Formats.count(writer.cutBytes(), "byte")
                  + " of an unfinished trial from the end of the record");
        }
        sound = runTrials(supervisor, signals.interruption(), writer);
      }
      RunFolder run = RunFolder.open(folder);
      int status = RunReporter.of(run, output, !sound);
      runner.linger(signals.interruption(), output::warn);
      return run.header().state() == RunState.COMPLETE
          ? status
          : signals.exitStatus().orElse(status);
    }
  }

  /** False if the run stopped through Shakedown's own fault. */
  private boolean runTrials(Supervisor supervisor, Cancellation cancellation, RunWriter writer)
      throws IOException {
    String resume =
        Formats.shellLine(
                List.of(
                    "shakedown",
                    runProgress.plan().hunt() == null ? "run" : "hunt",
                    "--resume",
                    writer.folder().toString()))
            + (writer.header().isDisruptive() ? " " + RunHeader.DISRUPTIVE : "");
    StopReason stopReason;
    try (Progress progress = Progress.start(output.err(), runProgress, writer.folder())) {
      try (LoadMeter meter = new LoadMeter(writer.folder(), runProgress.plan())) {
        Consumer<TrialRecord> listener =
            trial -> {
              progress.trialEnded(trial);
              meter.trialEnded();
            };
        stopReason =
            runner.run(
                supervisor,
                cancellation,
                new TrialRecorder(writer, runProgress, supervisor, listener));
      }
      writer.finish(stopReason == StopReason.COMPLETE ? RunState.COMPLETE : RunState.INTERRUPTED);
    } catch (IOException e) {
      writer.abandonIfEmpty(e);
      output.warn(
          "cannot write to the disk: "
              + FileErrors.explain(e)
              + ". The earlier trials are intact; make room, then: "
              + resume);
      return false;
    }
    switch (stopReason) {
      case COMPLETE -> {}
      case INTERRUPTED -> output.warn("interrupted; to finish: " + resume);
      case SURVIVOR ->
          output.warn("stopped, because a process outlived SIGKILL; once it has gone: " + resume);
      case WEDGED ->
          output.warn(
              "stopped, because MPS did not recover. Unless another user's clients hold the site's"
                  + " server, an administrator must end every process on the GPU, restart any MPS"
                  + " daemon of the site's, and reset the GPU (nvidia-smi --gpu-reset -i INDEX) or"
                  + " reboot; then: "
                  + resume);
      case GPU_IN_USE ->
          output.warn(
              "stopped before a trial that needs a GPU to itself, because that GPU is not known to"
                  + " be free of other processes; once it is: "
                  + resume);
      case NETWORK_LOST ->
          output.warn("stopped, because the private network was lost; to finish: " + resume);
      case WARDEN_LOST ->
          output.warn("stopped, because the warden process was killed; to finish: " + resume);
    }
    return stopReason != StopReason.WARDEN_LOST && stopReason != StopReason.NETWORK_LOST;
  }
}
