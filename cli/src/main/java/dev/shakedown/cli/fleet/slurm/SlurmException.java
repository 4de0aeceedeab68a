package dev.shakedown.cli.fleet.slurm;

/** A Slurm command gave an error, or no answer. */
public final class SlurmException extends Exception {
  private final boolean temporary;

  public SlurmException(String message, boolean temporary) {
    super(message);
    this.temporary = temporary;
  }

  /** Returns whether the same request may succeed later. */
  public boolean isTemporary() {
    return temporary;
  }
}
