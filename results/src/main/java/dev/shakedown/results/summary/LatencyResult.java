package dev.shakedown.results.summary;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.shakedown.results.stats.Estimate;
import dev.shakedown.results.stats.Statistic;
import java.util.LinkedHashMap;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * A latency at one point.
 *
 * @param histogram those of all its trials, merged
 * @param trialMean the mean of the trials' means, which is what can carry an interval
 */
public record LatencyResult(Histogram histogram, Estimate trialMean) {
  @JsonValue
  Map<String, @Nullable Object> figures() {
    Map<String, @Nullable Object> figures = new LinkedHashMap<>();
    figures.put("count", histogram.getTotalCount());
    for (Statistic statistic : Statistic.values()) {
      figures.put(statistic.key() + "_ns", statistic.of(histogram));
    }
    figures.put("trial_mean_ns", trialMean);
    return figures;
  }
}
