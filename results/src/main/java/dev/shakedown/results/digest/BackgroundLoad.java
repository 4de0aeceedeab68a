package dev.shakedown.results.digest;

import dev.shakedown.results.model.Limit;
import java.util.List;

/**
 * Whether other work on a host could explain a figure that is worse than it should be. The host's
 * own speed explains nothing here, since in a history and in a fleet the node is what is being
 * tested.
 */
public record BackgroundLoad(List<RunDigest> usualRuns, List<RunDigest> worseRuns) {
  /**
   * Whether, without that work, the worse value might have been within the margin of the usual one.
   */
  public boolean mayExplain(
      PointKey pointKey, Measure measure, double usual, double worse, double margin) {
    if (usual <= 0 || worse <= 0 || Limit.isRate(measure.name())) {
      return false;
    }
    double allowance = effect().allowanceFor(pointKey, measure, Math.min(usual, worse)).worse();
    double withoutIt = worse * Math.exp(-measure.worseSign() * allowance);
    return allowance > 0 && measure.worsening(usual, withoutIt) < margin;
  }

  /** The end of a sentence, with these names for the two sets of runs. */
  public String describe(String usualName, String worseName) {
    return "the host's load could explain that, since "
        + effect().describe(usualName, worseName)
        + ". Test again on a quiet host";
  }

  private HostEffect effect() {
    return HostEffect.ofBackgroundLoad(usualRuns, worseRuns);
  }
}
