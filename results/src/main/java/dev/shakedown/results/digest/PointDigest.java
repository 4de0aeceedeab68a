package dev.shakedown.results.digest;

import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.summary.FailureGroup;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.ResultWarning;
import dev.shakedown.results.summary.Verdict;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * One point of one run.
 *
 * @param values as the run's own report gives them
 * @param trialValues of the trials' own values; kept only where a comparison needs them, and so is
 *     {@code histograms}
 * @param stressTest whether its failure rate is what its scenario exists to measure
 * @param missingMetrics the headline figures that its scenario has, and no trial gave
 * @param rates {@code failure_rate} and {@code hang_rate}; empty if no trial counted
 */
public record PointDigest(
    Map<Measure, Double> values,
    Map<Measure, TrialValues> trialValues,
    Map<String, Histogram> histograms,
    boolean stressTest,
    Map<String, Rate> rates,
    List<FailureGroup> signatures,
    @Nullable Verdict verdict,
    List<String> reasons,
    List<PointResult.LimitResult> limits,
    List<ResultWarning> warnings,
    boolean runComplete,
    List<String> missingMetrics) {

  public boolean ran() {
    return !rates.isEmpty();
  }

  public List<FailureGroup> failures() {
    return signatures.stream().filter(each -> each.outcome() != Outcome.ERROR).toList();
  }
}
