package dev.shakedown.harness;

import java.time.Duration;
import java.util.Optional;

/**
 * Finds out by trying whether a tool that a point needs can work on this host. A tool that hangs,
 * crashes or gives an error without a known reason is no refusal: the trials then run, and fail.
 */
public interface SupportCheck {
  /**
   * Why a point cannot run.
   *
   * @param explained whether the host accounts for it; if not, the run cannot pass without it
   */
  record Failure(String reason, boolean explained) {}

  /** The stall is the point's own, and the longest that the tool may be silent. */
  Optional<Failure> check(Params params, Duration stall);
}
