package dev.shakedown.cli;

import dev.shakedown.cli.progress.Progress;
import dev.shakedown.harness.Catalog;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.run.Ledger;
import dev.shakedown.harness.run.Runner;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.folder.RunWriter;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.text.Display;
import dev.shakedown.results.text.FileErrors;
import java.io.IOException;
import java.nio.file.Path;

/** One stretch of running trials, from opening the run folder to the exit status. */
final class Sitting {
  private final Catalog catalog;
  private final Output output;
  private final Ledger ledger;

  /** Opens the run folder, and enters what it already holds in the ledger. */
  interface Opening {
    RunWriter open(Ledger ledger) throws IOException;
  }

  Sitting(Catalog catalog, Output output, Plan plan) {
    this.catalog = catalog;
    this.output = output;
    this.ledger = new Ledger(plan);
  }

  int run(Opening opening) throws IOException {
    Path folder;
    boolean sound;
    Signals signals;
    try (Supervisor supervisor = Supervisor.open()) {
      signals = Signals.trap();
      try (RunWriter writer = opening.open(ledger)) {
        folder = writer.folder();
        sound =
            runTrials(
                new Runner(catalog, supervisor, writer, ledger, signals.interruption()), writer);
      }
    }
    RunFolder run = RunFolder.open(folder);
    int status = Conclusion.of(run, output, !sound);
    return run.header().state() == RunState.COMPLETE ? status : signals.exitStatus().orElse(status);
  }

  /** False if the run stopped through Shakedown's own fault. */
  private boolean runTrials(Runner runner, RunWriter writer) {
    String resume = "shakedown run --resume " + Display.shellWord(writer.folder().toString());
    Runner.Ending ending;
    try (Progress progress = Progress.start(output.err(), ledger, writer.folder())) {
      ending = runner.run(progress::trialEnded);
    } catch (IOException e) {
      output.warn(
          "cannot write to the disk: "
              + FileErrors.explain(e)
              + ". The earlier trials are intact; make room, then: "
              + resume);
      return false;
    }
    switch (ending) {
      case COMPLETE -> {}
      case INTERRUPTED -> output.warn("interrupted; to finish: " + resume);
      case SURVIVOR ->
          output.warn("stopped, because a process outlived SIGKILL; once it has gone: " + resume);
      case WARDEN_LOST ->
          output.warn("stopped, because the warden process was killed; to finish: " + resume);
    }
    return ending != Runner.Ending.WARDEN_LOST;
  }
}
