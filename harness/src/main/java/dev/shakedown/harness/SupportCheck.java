package dev.shakedown.harness;

import java.time.Duration;
import java.util.Optional;

/**
 * Tries out whether a tool that a point needs is supported on this host. A tool that hangs, crashes
 * or gives an unknown error is not "unsupported": its trials run, and fail.
 */
public interface SupportCheck {
  /**
   * Why a point cannot run.
   *
   * @param explained whether something about the host explains it. If not, the point becomes
   *     required, so that the run cannot pass.
   */
  record Failure(String reason, boolean explained) {}

  /**
   * Returns empty if the trials should run. The stall is the longest that the tool may be silent.
   */
  Optional<Failure> check(Params params, Duration stall);
}
