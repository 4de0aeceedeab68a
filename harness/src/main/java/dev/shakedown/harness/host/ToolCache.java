package dev.shakedown.harness.host;

import dev.shakedown.harness.evidence.ErrorLine;
import dev.shakedown.harness.evidence.ToolRun;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.SystemClock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs the host's tools, once each for the life of this JVM. */
public final class ToolCache {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Map<List<String>, ToolRun.Result> GIVEN = new HashMap<>();

  private ToolCache() {}

  public static ToolRun.Result of(String... command) {
    return of(Launch.of("tool", List.of(command)));
  }

  public static synchronized ToolRun.Result of(Launch launch) {
    return GIVEN.computeIfAbsent(launch.command(), command -> afresh(launch, PATIENCE));
  }

  public static ToolRun.Result afresh(Launch launch, Duration patience) {
    try (Supervisor supervisor = Supervisor.open(new SystemClock())) {
      return new ToolRun(supervisor, new Cancellation(supervisor.clock()), patience, launch)
          .await();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The output of a tool that must succeed. */
  public static String require(Launch launch, String whatFailed) {
    ToolRun.Result reading = of(launch);
    if (reading.trouble() != null) {
      throw new ToolUnavailableException(
          whatFailed
              + ": "
              + ErrorLine.likeAnError(reading.output())
                  .or(() -> ErrorLine.last(reading.output()))
                  .map(
                      line -> ErrorLine.shortened(line.replaceFirst("^@shakedown fault \\S+ ", "")))
                  .orElse("it " + reading.trouble()));
    }
    return reading.output();
  }
}
