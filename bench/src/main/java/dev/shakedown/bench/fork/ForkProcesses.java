package dev.shakedown.bench.fork;

import dev.shakedown.harness.process.ProcessOutput;
import dev.shakedown.harness.process.TrialProcesses;
import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tracks the processes that benchmarks have started, so that a failed fork can print their output.
 */
public final class ForkProcesses {
  private static final Set<TrialProcesses> OPEN = ConcurrentHashMap.newKeySet();

  private ForkProcesses() {}

  public static void add(TrialProcesses processes) {
    OPEN.add(processes);
  }

  public static void remove(TrialProcesses processes) {
    OPEN.remove(processes);
  }

  /** Call this only after JMH has given up, because {@link TrialProcesses} is not thread-safe. */
  static void printFailedOutput(PrintWriter out) {
    for (TrialProcesses processes : OPEN) {
      if (processes.fault() == null) {
        continue;
      }
      processes.close();
      List<ProcessOutput> outputs = processes.history().outputs();
      if (!outputs.isEmpty()) {
        ProcessOutput failed = outputs.get(0); // The failed process comes first.
        out.println("\n[the benchmark's " + failed.role() + ":]\n" + failed.text());
      }
    }
  }
}
