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
 * @param histogram the samples of all its trials
 * @param trialMean the mean of the trials' means. Only this has an interval, because the samples
 *     within a trial are not independent.
 */
public record LatencyResult(Histogram histogram, Estimate trialMean) {
  @JsonValue
  Map<String, @Nullable Object> json() {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("count", histogram.getTotalCount());
    for (Statistic statistic : Statistic.values()) {
      json.put(statistic.key() + "_ns", statistic.of(histogram));
    }
    json.put("trial_mean_ns", trialMean);
    return json;
  }
}
