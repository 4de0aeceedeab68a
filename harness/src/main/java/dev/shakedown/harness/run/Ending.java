package dev.shakedown.harness.run;

/** Why a run's trials stopped. */
public enum Ending {
  COMPLETE,
  INTERRUPTED,

  /** A process outlived SIGKILL, and would spoil every later trial. */
  SURVIVOR,
  WARDEN_LOST
}
