package dev.shakedown.cli.fleet.slurm;

import java.util.Optional;

/**
 * A node as sinfo lists it.
 *
 * @param state such as {@code idle}, {@code down*} or {@code draining}
 */
public record SlurmNode(String state, String reason) {
  /** Stands for a node that sinfo does not list. */
  public static final SlurmNode UNLISTED = new SlurmNode("invalid", "Slurm no longer lists it");

  public boolean isUnresponsive() {
    return state.contains("*");
  }

  /** Returns why the node takes no job, as in "is down (bad DIMM)", or empty if it may take one. */
  public Optional<String> whyUnavailable() {
    // Slurm starts a node that is powered down when a job needs it.
    boolean isPowerSaving = state.matches("(?i).*power.*");
    if (state.matches("(?i).*(down|drain|fail|future|inval).*") && !isPowerSaving) {
      String text = "is " + state.replaceAll("[^\\w+]", "");
      boolean hasReason = !reason.isEmpty() && !reason.equals("none");
      return Optional.of(hasReason ? text + " (" + reason + ")" : text);
    }
    return isUnresponsive() ? Optional.of("does not respond to Slurm") : Optional.empty();
  }
}
