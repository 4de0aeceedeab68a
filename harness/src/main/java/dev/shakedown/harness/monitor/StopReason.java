package dev.shakedown.harness.monitor;

/** Why a run's trials stopped. */
public enum StopReason {
  COMPLETE,
  INTERRUPTED,

  /** A process outlived SIGKILL, and would spoil every later trial. */
  SURVIVOR,
  /** MPS still hung after it was restarted. */
  WEDGED,
  /** A disruptive trial was due while another process had its GPU. */
  GPU_IN_USE,
  /** The process that held a hunt's private network was killed. */
  NETWORK_LOST,
  WARDEN_LOST
}
