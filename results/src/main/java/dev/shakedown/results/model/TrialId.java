package dev.shakedown.results.model;

/**
 * Which trial of a run this is.
 *
 * @param number from 1, in the order in which the run's trials started
 * @param point the index of its point in the plan
 * @param round from 1, among the trials of that point
 */
public record TrialId(int number, int point, int round, long seed) {
  /** The step from one round's seed to the next. */
  public static final long SEED_STEP = 0x9E3779B9L;

  /** The first round has the run's own seed, so that any trial can be replayed as a first. */
  public static long seedOf(long runSeed, int round) {
    return (runSeed + (round - 1) * SEED_STEP) & RunHeader.MAX_SEED;
  }
}
