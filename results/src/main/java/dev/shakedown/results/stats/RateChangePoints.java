package dev.shakedown.results.stats;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Finds where a rate changes, from the events and the trials of each run. */
public final class RateChangePoints {
  /**
   * For each series, whatever its length. It is strict, since a history is judged again every
   * night.
   */
  private static final double ALPHA = 0.01;

  private final long[] events;
  private final long[] trials;

  public RateChangePoints(List<Rate> runs) {
    events = new long[runs.size() + 1];
    trials = new long[runs.size() + 1];
    for (int i = 0; i < runs.size(); i++) {
      events[i + 1] = events[i] + runs.get(i).events();
      trials[i + 1] = trials[i] + runs.get(i).trials();
    }
  }

  /** The index at which each level begins, and then the length. */
  public List<Integer> find() {
    List<Integer> starts = new ArrayList<>(List.of(0));
    split(0, events.length - 1, starts);
    return starts;
  }

  public Rate over(int from, int to) {
    return requireNonNull(Rate.of(events[to] - events[from], trials[to] - trials[from]));
  }

  public static boolean isAbove(Rate rate, Rate base) {
    return rate.pAbove(base) < ALPHA;
  }

  private void split(int from, int to, List<Integer> starts) {
    int at =
        events[to] == events[from]
            ? from
            : IntStream.range(from + 1, to)
                .boxed()
                .max(
                    Comparator.comparingDouble(
                        each -> likelihood(from, each) + likelihood(each, to)))
                .orElse(from);
    if (at > from
        && (to - from)
                * Math.min(over(at, to).pAbove(over(from, at)), over(from, at).pAbove(over(at, to)))
            < ALPHA) {
      split(from, at, starts);
      split(at, to, starts);
    } else {
      starts.add(to);
    }
  }

  private double likelihood(int from, int to) {
    double all = (double) (trials[to] - trials[from]);
    double some = (double) (events[to] - events[from]);
    return some == 0 || some == all
        ? 0
        : some * Math.log(some / all) + (all - some) * Math.log(1 - some / all);
  }
}
