package dev.shakedown.bench.fork;

import dev.shakedown.harness.process.TrialProcesses;
import java.io.PrintWriter;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The processes that benchmarks have started, so that a failed fork can pass on what they said. */
public final class ForkProcesses {
  private static final Set<TrialProcesses> OPEN = ConcurrentHashMap.newKeySet();

  private ForkProcesses() {}

  public static void add(TrialProcesses processes) {
    OPEN.add(processes);
  }

  public static void remove(TrialProcesses processes) {
    OPEN.remove(processes);
  }

  /** Call only once JMH has given up, since a crew is not for two threads at once. */
  static void printFailedOutput(PrintWriter out) {
    for (TrialProcesses processes : OPEN) {
      if (processes.fault() != null) {
        processes.close();
        processes.outputs().stream()
            .limit(1)
            .forEach(
                each -> out.println("\n[the benchmark's " + each.role() + ":]\n" + each.text()));
      }
    }
  }
}
