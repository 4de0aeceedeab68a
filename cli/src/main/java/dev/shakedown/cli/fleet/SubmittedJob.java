package dev.shakedown.cli.fleet;

import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A job that Slurm has taken, and the judge of when to wait for it no longer. */
final class SubmittedJob {
  /**
   * Slurm's usual patience with a silent node. It may never give up on a job that cannot be killed.
   */
  private static final Duration LIMBO = Duration.ofMinutes(5);

  final JobScript script;
  final long id;
  private final Duration wait;
  private Phase phase = Phase.QUEUED;
  private long since;

  /** Where it is. A silent one is on a node that does not respond. */
  enum Phase {
    QUEUED,
    RUNNING,
    SILENT,
    ENDING
  }

  /**
   * What became of a job, in case its run is not complete.
   *
   * @param blamesCommand whether any other node would have ended so, too
   */
  record JobFailure(String text, boolean blamesCommand) {
    static JobFailure ofNode(String text) {
      return new JobFailure(text, false);
    }
  }

  SubmittedJob(JobScript script, long id, long now) {
    this.script = script;
    this.id = id;
    this.wait = Duration.ofNanos(script.order().terms().waitNs());
    this.since = now;
  }

  Phase phase() {
    return phase;
  }

  /** Empty while the job is worth waiting for. */
  Optional<JobFailure> advance(Slurm.@Nullable Job job, Map<String, Slurm.Node> nodes, long now) {
    if (job == null || job.id() != id) {
      return Optional.of(
          JobFailure.ofNode(
              "job " + id + " ended before its run did, and Slurm has forgotten why"));
    }
    if (job.isOver()) {
      return Optional.of(ending(script, job));
    }
    boolean silent =
        script.task().nodes().stream()
            .map(nodes::get)
            .anyMatch(node -> node != null && node.isSilent());
    Phase next =
        job.state().matches("PENDING|CONFIGURING|.*REQUEUE.*|.*HOLD|SPECIAL_EXIT")
            ? Phase.QUEUED
            : silent
                ? Phase.SILENT
                : job.state().equals("COMPLETING") ? Phase.ENDING : Phase.RUNNING;
    since = next == phase ? since : now;
    phase = next;
    Duration spent = Duration.ofNanos(now - since);
    boolean overdue =
        spent.compareTo(phase == Phase.QUEUED ? wait : Collections.min(List.of(wait, LIMBO))) > 0;
    Optional<String> why =
        switch (phase) {
          case QUEUED ->
              skipReason(script.task(), nodes)
                  .filter(text -> job.state().equals("PENDING"))
                  .or(
                      () ->
                          Optional.of(
                                  "job "
                                      + id
                                      + " did not start in "
                                      + Formats.elapsed(wait)
                                      + " ("
                                      + job.reason()
                                      + ")")
                              .filter(text -> overdue));
          case RUNNING -> Optional.empty();
          case SILENT ->
              Optional.of("it stopped responding to Slurm during job " + id)
                  .filter(text -> overdue || job.state().equals("COMPLETING"));
          case ENDING ->
              Optional.of(
                      "Slurm cannot end job " + id + "; a process of it may be stuck in the kernel")
                  .filter(text -> overdue);
        };
    return why.map(JobFailure::ofNode);
  }

  /** Why the task cannot start. */
  static Optional<String> skipReason(FleetTask task, Map<String, Slurm.Node> nodes) {
    return task.nodes().stream()
        .flatMap(
            name ->
                nodes
                    .getOrDefault(name, new Slurm.Node("invalid", "Slurm no longer lists it"))
                    .skipReason()
                    .map(why -> (task.nodes().size() == 1 ? "it" : name) + " " + why)
                    .stream())
        .findFirst();
  }

  static JobFailure ending(JobScript script, Slurm.Job job) {
    Optional<String> refusal =
        script.refusal(job.status()).filter(text -> job.state().equals("FAILED"));
    if (refusal.isPresent()) {
      return new JobFailure("it " + refusal.get(), true);
    }
    String name = "job " + job.id();
    return JobFailure.ofNode(
        switch (job.state()) {
          case "TIMEOUT", "DEADLINE" -> name + " reached its time limit";
          case "NODE_FAIL", "BOOT_FAIL" -> "Slurm lost the node during " + name;
          case "OUT_OF_MEMORY" -> name + " ran out of memory";
          case "CANCELLED", "PREEMPTED" -> name + " was " + job.state().toLowerCase(Locale.ROOT);
          default ->
              // Slurm gives this reason for any signal too, and packs its own errors as high ones.
              job.reason().contains("Launch") && (job.signal() == 0 || job.signal() >= 32)
                  ? "Slurm could not start " + name + " on it"
                  : job.signal() != 0
                      ? name + " died of signal " + job.signal()
                      : name + " ended with status " + job.status() + ": " + script.lastWords();
        });
  }
}
