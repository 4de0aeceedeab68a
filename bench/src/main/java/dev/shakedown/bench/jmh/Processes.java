package dev.shakedown.bench.jmh;

import dev.shakedown.harness.process.Crew;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Supervisor;
import java.io.IOException;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The processes that a benchmark works with. They have a supervisor of their own, so the benchmark
 * needs nothing from outside, and none of them outlives its JVM.
 */
@State(Scope.Thread)
public class Processes {
  private Supervisor supervisor;

  @Setup
  public void open() throws IOException {
    supervisor = Supervisor.open();
  }

  @TearDown
  public void close() throws IOException {
    supervisor.close();
  }

  /**
   * It has no deadlines: a stuck benchmark sends no heartbeat, and the trial's deadlines end it.
   */
  Crew crew() throws IOException {
    return new Crew(supervisor, Deadlines.NONE, () -> false);
  }
}
