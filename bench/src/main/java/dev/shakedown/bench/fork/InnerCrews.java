package dev.shakedown.bench.fork;

import dev.shakedown.harness.process.Crew;
import java.io.PrintWriter;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The processes that benchmarks have started, so that a failed fork can pass on what they said. */
public final class InnerCrews {
  private static final Set<Crew> OPEN = ConcurrentHashMap.newKeySet();

  private InnerCrews() {}

  public static void add(Crew crew) {
    OPEN.add(crew);
  }

  public static void remove(Crew crew) {
    OPEN.remove(crew);
  }

  /** Call only once JMH has given up, since a crew is not for two threads at once. */
  static void printFaulty(PrintWriter out) {
    for (Crew crew : OPEN) {
      if (crew.fault() != null) {
        crew.close();
        crew.transcripts().stream()
            .limit(1)
            .forEach(
                each -> out.println("\n[the benchmark's " + each.role() + ":]\n" + each.text()));
      }
    }
  }
}
