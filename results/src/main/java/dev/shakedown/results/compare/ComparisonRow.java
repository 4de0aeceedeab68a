package dev.shakedown.results.compare;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Subject;
import dev.shakedown.results.summary.Verdict;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One figure on both sides.
 *
 * @param metric with its subject if it has one, as in {@code speed@gpu:3}; {@code part} is then
 *     that subject
 * @param base the geometric mean, or the plain mean of a figure that is ever 0 or less; so is
 *     {@code next}, and either is null if its side lacks it
 * @param ratio exactly {@code next} over {@code base}, with its 95% interval; null unless BASE is
 *     above 0
 * @param difference {@code next} less {@code base}, for a figure that has no ratio
 * @param host null for a rate
 * @param hostMoved whether the host's load is why it is inconclusive
 * @param riseBound of a rate, the one-sided 95% bound on its rise
 * @param needed about how many trials a side would decide it; or runs, or nodes, if those are the
 *     unit
 */
public record ComparisonRow(
    String scenario,
    Map<String, String> params,
    String metric,
    @JsonProperty("subject") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Subject subject,
    Judgement verdict,
    boolean gating,
    String unit,
    @JsonIgnore int worseSign,
    @Nullable Double base,
    @JsonProperty("new") @Nullable Double next,
    @Nullable Double ratio,
    @Nullable Double low,
    @Nullable Double high,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Change difference,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable HostRange host,
    boolean hostMoved,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double riseBound,
    @Nullable Long needed,
    String note) {

  /** A change with its 95% interval, which one trial a side does not give. */
  public record Change(double value, @Nullable Double low, @Nullable Double high) {}

  /** The ratios that the host alone could have caused. Both are 1 if it explains nothing. */
  public record HostRange(double low, double high) {}

  /** The verdict of one row. */
  public enum Judgement {
    REGRESSED(Verdict.FAIL),
    INCONCLUSIVE(Verdict.INCONCLUSIVE),
    IMPROVED(Verdict.PASS),
    SAFE(Verdict.PASS);

    final Verdict asVerdict;

    Judgement(Verdict weight) {
      this.asVerdict = weight;
    }

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A row that is still to be judged, once the others are known. */
  interface Draft {
    /** Whether it would fail the comparison by regressing. */
    boolean canFail();

    /** One-sided; so is the next. */
    double pValueWorse();

    double pValueBetter();

    /** Those two are whether each p still holds, beside all the other rows'. */
    ComparisonRow judge(boolean worse, boolean better);
  }

  PointKey pointKey() {
    return new PointKey(scenario, params);
  }

  boolean isRate() {
    return Limit.isRate(metric);
  }
}
