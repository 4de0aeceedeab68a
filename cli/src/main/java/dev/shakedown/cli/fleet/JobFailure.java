package dev.shakedown.cli.fleet;

import dev.shakedown.cli.fleet.slurm.SlurmJob;
import java.util.Optional;

/**
 * Why a task's run is not complete.
 *
 * @param blamesCommand whether the command is at fault, so that any other node would fail too
 */
record JobFailure(String text, boolean blamesCommand) {
  static JobFailure ofNode(String text) {
    return new JobFailure(text, false);
  }

  static JobFailure ofCommand(String text) {
    return new JobFailure(text, true);
  }

  /** Explains a job that is over, for the case that it left its run unfinished. */
  static JobFailure ofEndedJob(SlurmJob job, JobScript script) {
    Optional<String> refusal = script.refusal(job.status());
    if (job.hasFailed() && refusal.isPresent()) {
      return ofCommand("it " + refusal.get());
    }
    return ofNode(
        job.abnormalEnd()
            .orElseGet(
                () ->
                    "job "
                        + job.id()
                        + " ended with status "
                        + job.status()
                        + ": "
                        + script.lastMessage()));
  }
}
