package dev.shakedown.results.digest;

import dev.shakedown.results.model.Limit;
import dev.shakedown.results.text.Formats;
import java.util.List;

/**
 * Tells whether other processes on a host could explain a bad result. The host's own speed is no
 * excuse here, because {@code trend} and {@code accept} test the node itself.
 *
 * @param usualRuns the runs that set the standard
 * @param worseRuns the runs that had the bad result
 */
public record BackgroundLoad(List<RunDigest> usualRuns, List<RunDigest> worseRuns) {
  /** A sleeping CPU wakes within this time, so load that keeps it awake can save no more. */
  private static final double MAX_WAKE_UP_NS = 1e6;

  /**
   * Returns whether the worse value might have been within the margin of the usual one on an idle
   * host.
   */
  public boolean mayExplain(Measure measure, double usual, double worse, double margin) {
    if (usual <= 0 || worse <= 0 || Limit.isRate(measure.name())) {
      return false;
    }
    boolean couldBeWakeUp = measure.unit().equals(Formats.NANOS) && worse - usual <= MAX_WAKE_UP_NS;
    double allowance = effect().allowanceForMedians(measure, Math.min(usual, worse), couldBeWakeUp);
    double onIdleHost = worse * Math.exp(-measure.worseSign() * allowance);
    return allowance > 0 && measure.worsening(usual, onIdleHost) < margin;
  }

  /**
   * Returns the best value that the worse runs might have reached under no more load than the usual
   * runs had.
   */
  public double withoutLoad(Measure measure, double worse) {
    if (worse <= 0 || Limit.isRate(measure.name())) {
      return worse;
    }
    return worse
        * Math.exp(-measure.worseSign() * effect().allowanceForMedians(measure, worse, false));
  }

  /** Returns sentences to follow the bad result, using the given names for the two sets of runs. */
  public String describe(String usualName, String worseName) {
    return "The host's load could explain this: %s. Test again on an idle host."
        .formatted(effect().describe(usualName, worseName));
  }

  private HostEffect effect() {
    return HostEffect.ofBackgroundLoad(usualRuns, worseRuns);
  }
}
