package dev.shakedown.harness.process;

import java.time.Duration;

/**
 * How long a keeper waits at each stage of cleaning up.
 *
 * @param orphanWait for what a finished command left behind to follow it, before that is a leak
 * @param drain for one of Shakedown's programs to finish when asked, before SIGTERM
 * @param grace between SIGTERM and SIGKILL
 * @param afterKill before a process is reported as having survived SIGKILL
 * @param mpsClient whether terminate_client is tried between the drain and SIGTERM
 */
public record StopTimeouts(
    Duration orphanWait, Duration drain, Duration grace, Duration afterKill, boolean mpsClient) {
  public static final StopTimeouts DEFAULT =
      new StopTimeouts(
          Duration.ofSeconds(2),
          Duration.ofSeconds(1),
          Duration.ofSeconds(2),
          Duration.ofSeconds(30));

  /** For a probe, which holds nothing that it needs time to give up. */
  public static final StopTimeouts SHORT =
      new StopTimeouts(
          Duration.ofMillis(100), Duration.ZERO, Duration.ofMillis(500), Duration.ofSeconds(1));

  /** Time enough for each of the commands that terminate_client takes. */
  static final Duration TERMINATE_CLIENT_TIME = Duration.ofSeconds(15);

  public StopTimeouts(Duration orphanWait, Duration drain, Duration grace, Duration afterKill) {
    this(orphanWait, drain, grace, afterKill, false);
  }

  /** A signal to such a client can wedge its server, so all else is tried first. */
  public static StopTimeouts forMpsClient(Duration drain) {
    return new StopTimeouts(DEFAULT.orphanWait, drain, DEFAULT.grace, DEFAULT.afterKill, true);
  }

  public Duration untilSignal() {
    return mpsClient ? drain.plus(TERMINATE_CLIENT_TIME) : drain;
  }

  Duration total() {
    return orphanWait.plus(untilSignal()).plus(grace).plus(afterKill);
  }
}
