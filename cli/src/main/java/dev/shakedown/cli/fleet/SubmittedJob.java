package dev.shakedown.cli.fleet;

import dev.shakedown.cli.fleet.slurm.SlurmJob;
import dev.shakedown.cli.fleet.slurm.SlurmNode;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows one job that Slurm has accepted, and decides when to stop waiting for it. */
final class SubmittedJob {
  /**
   * By default Slurm waits this long for a node that does not respond. It may wait for ever for a
   * job that cannot be killed.
   */
  private static final Duration MAX_TIME_STUCK = Duration.ofMinutes(5);

  final JobScript script;
  final long id;
  private final Duration maxTimeQueued;
  private Phase phase = Phase.QUEUED;
  private long phaseStartNs;

  /** How far a job has got. */
  enum Phase {
    QUEUED,
    RUNNING,
    /** One of its nodes does not respond to Slurm. */
    UNRESPONSIVE,
    ENDING
  }

  SubmittedJob(JobScript script, long id, long nowNs) {
    this.script = script;
    this.id = id;
    this.maxTimeQueued = Duration.ofNanos(script.plan().terms().waitNs());
    this.phaseStartNs = nowNs;
  }

  Phase phase() {
    return phase;
  }

  /** Returns empty while the job is worth waiting for, and otherwise what became of it. */
  Optional<JobFailure> update(@Nullable SlurmJob job, Map<String, SlurmNode> nodes, long nowNs) {
    if (job == null || job.id() != id) {
      return Optional.of(
          JobFailure.ofNode(
              "job " + id + " ended before its run did, and Slurm has forgotten why"));
    }
    if (job.isOver()) {
      return Optional.of(JobFailure.ofEndedJob(job, script));
    }
    Phase current = phaseOf(job, nodes);
    if (current != phase) {
      phase = current;
      phaseStartNs = nowNs;
    }
    return reasonToGiveUp(job, nodes, Duration.ofNanos(nowNs - phaseStartNs))
        .map(JobFailure::ofNode);
  }

  private Phase phaseOf(SlurmJob job, Map<String, SlurmNode> nodes) {
    if (job.isQueued()) {
      return Phase.QUEUED;
    }
    for (String name : script.task().nodes()) {
      if (nodes.getOrDefault(name, SlurmNode.UNLISTED).isUnresponsive()) {
        return Phase.UNRESPONSIVE;
      }
    }
    return job.isCompleting() ? Phase.ENDING : Phase.RUNNING;
  }

  private Optional<String> reasonToGiveUp(
      SlurmJob job, Map<String, SlurmNode> nodes, Duration timeInPhase) {
    if (job.isPending()) {
      Optional<String> unavailableNode = script.task().whyUnavailable(nodes);
      if (unavailableNode.isPresent()) {
        return unavailableNode;
      }
    }
    if (phase == Phase.QUEUED && timeInPhase.compareTo(maxTimeQueued) > 0) {
      return Optional.of(
          "job %d did not start in %s (%s)"
              .formatted(id, Formats.elapsed(maxTimeQueued), job.reason()));
    }
    boolean stuck =
        timeInPhase.compareTo(Collections.min(List.of(maxTimeQueued, MAX_TIME_STUCK))) > 0;
    if (phase == Phase.UNRESPONSIVE && (stuck || job.isCompleting())) {
      return Optional.of("it stopped responding to Slurm during job " + id);
    }
    if (phase == Phase.ENDING && stuck) {
      return Optional.of(
          "Slurm cannot end job " + id + "; one of its processes may be stuck in the kernel");
    }
    return Optional.empty();
  }
}
