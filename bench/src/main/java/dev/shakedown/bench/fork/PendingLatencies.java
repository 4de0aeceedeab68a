package dev.shakedown.bench.fork;

import java.util.HashMap;
import java.util.Map;
import org.HdrHistogram.Histogram;

/**
 * Holds the latency histograms of the current iteration until {@link TrialProfiler} reports them.
 * JMH's own results have no place for a histogram.
 */
public final class PendingLatencies {
  private static final Map<String, Histogram> PENDING = new HashMap<>();

  private PendingLatencies() {}

  public static synchronized void add(String name, Histogram samples) {
    PENDING.computeIfAbsent(name, key -> new Histogram(3)).add(samples);
  }

  static synchronized Map<String, Histogram> take() {
    Map<String, Histogram> taken = Map.copyOf(PENDING);
    PENDING.clear();
    return taken;
  }
}
