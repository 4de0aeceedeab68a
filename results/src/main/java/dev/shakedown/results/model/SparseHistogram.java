package dev.shakedown.results.model;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramIterationValue;

/**
 * The filled buckets of a three-digit histogram. A whole HdrHistogram of one 10 ms sample takes 100
 * KB, which is too slow to build and scan for each of 100,000 trials.
 */
public record SparseHistogram(List<Bucket> filled) {
  /** A number of samples that each took about this long. */
  public record Bucket(long nanos, long count) {}

  public static SparseHistogram of(Histogram histogram) {
    List<Bucket> filled = new ArrayList<>();
    for (HistogramIterationValue value : histogram.recordedValues()) {
      long nanos = histogram.lowestEquivalentValue(value.getValueIteratedTo());
      filled.add(new Bucket(nanos, value.getCountAtValueIteratedTo()));
    }
    return new SparseHistogram(filled);
  }

  public static SparseHistogram of(Duration sample) {
    return new SparseHistogram(List.of(new Bucket(sample.toNanos(), 1)));
  }

  /** Adds the samples to the histogram, and returns their mean as that histogram would give it. */
  public double addTo(Histogram histogram) {
    double sum = 0;
    long count = 0;
    for (Bucket bucket : filled) {
      histogram.recordValueWithCount(bucket.nanos, bucket.count);
      sum += (double) histogram.medianEquivalentValue(bucket.nanos) * (double) bucket.count;
      count += bucket.count;
    }
    return sum / (double) count;
  }
}
