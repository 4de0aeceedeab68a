package dev.shakedown.bench.jmh;

import dev.shakedown.bench.fork.InnerCrews;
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
  private Crew crew;

  @Setup
  public void open() throws IOException {
    supervisor = Supervisor.open();
    // No deadlines: a stuck benchmark sends no heartbeat, and the trial's own deadlines end it.
    crew = new Crew(supervisor, Deadlines.NONE, () -> false);
    InnerCrews.add(crew);
  }

  @TearDown
  public void close() throws IOException {
    InnerCrews.remove(crew);
    crew.close();
    supervisor.close();
  }

  Crew crew() {
    return crew;
  }
}
