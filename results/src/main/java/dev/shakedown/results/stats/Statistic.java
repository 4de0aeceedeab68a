package dev.shakedown.results.stats;

import dev.shakedown.results.model.SparseHistogram;
import java.util.List;
import java.util.Locale;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The statistics of a latency that reports show and that limits can apply to. */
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

  /** Returns the name that tables show, such as {@code p99.9}. */
  public String title() {
    return title;
  }

  /** Returns the name that files and limits use, such as {@code p999}. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Returns the number of samples that it takes for one of them to lie above the percentile. */
  public int fewestSamples() {
    return fewestSamples;
  }

  /** Returns the value in nanoseconds, or null if there are too few samples. */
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

  /**
   * Returns this percentile in nanoseconds, from buckets in ascending order that hold so many
   * samples. It accepts any number of samples, but does not work for the mean or the maximum.
   */
  public double of(List<SparseHistogram.Bucket> ascending, long samples) {
    long rank = samples - samples / fewestSamples;
    for (SparseHistogram.Bucket bucket : ascending) {
      rank -= bucket.count();
      if (rank <= 0) {
        return (double) bucket.nanos();
      }
    }
    throw new IllegalArgumentException("the buckets hold fewer than " + samples + " samples");
  }
}
