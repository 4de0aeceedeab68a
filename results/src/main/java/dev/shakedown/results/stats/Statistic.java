package dev.shakedown.results.stats;

import dev.shakedown.results.model.SparseHistogram;
import java.util.List;
import java.util.Locale;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The figures of a latency that a report prints and a limit can bound. */
public enum Statistic {
  MEAN("mean", 1),
  P50("p50", 2),
  P90("p90", 10),
  P99("p99", 100),
  P999("p99.9", 1000),
  MAX("max", 1);

  private final String title;
  private final int fewestSamples;

  Statistic(String title, int fewestSamples) {
    this.title = title;
    this.fewestSamples = fewestSamples;
  }

  /** As tables print it, such as {@code p99.9}. */
  public String title() {
    return title;
  }

  /** As files and limits spell it, such as {@code p999}. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Below this count, no sample would lie beyond the percentile. */
  public int fewestSamples() {
    return fewestSamples;
  }

  /** In nanoseconds; null if there are too few samples. */
  public @Nullable Double of(Histogram histogram) {
    if (histogram.getTotalCount() < fewestSamples) {
      return null;
    }
    return switch (this) {
      case MEAN -> histogram.getMean();
      case MAX -> (double) histogram.getMaxValue();
      default -> (double) histogram.getValueAtPercentile(100 - 100.0 / fewestSamples);
    };
  }

  /** The same of buckets in rising order, however few samples they have. Only for a percentile. */
  public double of(List<SparseHistogram.Bucket> rising, long samples) {
    long rank = samples - samples / fewestSamples;
    for (SparseHistogram.Bucket bucket : rising) {
      rank -= bucket.count();
      if (rank <= 0) {
        return (double) bucket.nanos();
      }
    }
    throw new IllegalArgumentException("the buckets have fewer samples");
  }
}
