package dev.shakedown.cli.progress;

import dev.shakedown.harness.run.RunProgress;
import java.io.PrintWriter;
import java.time.Duration;

/** Prints a line for a log file at each tenth of the run, and at least every five minutes. */
final class LineProgress extends Progress {
  private static final Duration MAX_SILENCE = Duration.ofMinutes(5);
  private static final Duration MIN_SILENCE = Duration.ofSeconds(1);

  private long lastTenth;
  private Duration lastLineAt;

  LineProgress(PrintWriter err, RunProgress runProgress) {
    super(err, runProgress);
    lastTenth = 10 * done() / total();
    lastLineAt = runProgress.elapsed();
  }

  @Override
  void printLine(String line) {
    err.println(line);
  }

  @Override
  void update() {
    long tenth = 10 * done() / total();
    Duration silence = runProgress.elapsed().minus(lastLineAt);
    if (silence.compareTo(tenth > lastTenth ? MIN_SILENCE : MAX_SILENCE) >= 0) {
      lastTenth = tenth;
      lastLineAt = runProgress.elapsed();
      printLine(String.format("%3d%%  %s", 100 * done() / total(), status()));
    }
  }

  @Override
  public void close() {}
}
