package dev.shakedown.bench.jmh;

import dev.shakedown.bench.fork.ForkProcesses;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.SystemClock;
import dev.shakedown.harness.process.TrialProcesses;
import java.io.IOException;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The JMH state through which a benchmark starts processes. They have their own supervisor, so the
 * benchmark also works under the stock JMH runner, and none of them outlives its JVM.
 */
@State(Scope.Thread)
public class BenchmarkProcesses {
  private Supervisor supervisor;
  private TrialProcesses processes;

  @Setup
  public void open() throws IOException {
    supervisor = Supervisor.open(new SystemClock());
    // These need no deadlines: a stuck benchmark sends no heartbeat, so the trial's deadlines end
    // it.
    processes = new TrialProcesses(supervisor, Deadlines.NONE, () -> false);
    ForkProcesses.add(processes);
  }

  @TearDown
  public void close() throws IOException {
    ForkProcesses.remove(processes);
    processes.close();
    supervisor.close();
  }

  TrialProcesses processes() {
    return processes;
  }
}
