package dev.shakedown.bench.fork;

import dev.shakedown.harness.process.StatusLineWriter;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.runner.IterationType;

/** Turns JMH's iterations into phases, heartbeats and latency histograms. */
public final class TrialProfiler implements InternalProfiler {
  private String phase = "";

  @Override
  public String getDescription() {
    return "Reports each iteration to the supervising JVM";
  }

  @Override
  public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
    String next = phaseOf(benchmark, iteration);
    if (!next.equals(phase)) {
      phase = next;
      StatusLineWriter.phase(phase);
    }
  }

  @Override
  public Collection<? extends Result<?>> afterIteration(
      BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
    // JMH calls this after a failed iteration too, which has no results.
    if (benchmark.getMode() == Mode.SingleShotTime && !result.getRawPrimaryResults().isEmpty()) {
      Histogram shot = new Histogram(3);
      shot.recordValue(Math.round(result.getPrimaryResult().getScore()));
      PendingLatencies.add(methodName(benchmark), shot);
    }
    Map<String, Histogram> latencies = PendingLatencies.take();
    if (iteration.getType() == IterationType.MEASUREMENT) {
      latencies.forEach(StatusLineWriter::latency);
    }
    StatusLineWriter.beat();
    return List.of();
  }

  private static String phaseOf(BenchmarkParams benchmark, IterationParams iteration) {
    if (benchmark.getMode() == Mode.SingleShotTime) {
      return methodName(benchmark);
    }
    return iteration.getType() == IterationType.WARMUP ? "warm-up" : "measurement";
  }

  private static String methodName(BenchmarkParams benchmark) {
    return benchmark.getBenchmark().substring(benchmark.getBenchmark().lastIndexOf('.') + 1);
  }
}
