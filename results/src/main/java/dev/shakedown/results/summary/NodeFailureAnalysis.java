package dev.shakedown.results.summary;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.model.NodeShare;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.stats.Holm;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.text.Formats;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whether the failures of a hunt that a fleet shared gather on particular nodes.
 *
 * @param nodes empty for a run on one host
 */
public record NodeFailureAnalysis(List<NodeResult> nodes) {
  private static final double ALPHA = 0.05;

  /**
   * One node's trials, at all points.
   *
   * @param shortfall why it did not do all its part
   * @param p that chance alone gave it so many of the failures: Fisher's exact test against all the
   *     other nodes, one-sided, with Holm's correction
   */
  public record NodeResult(
      String node,
      long trials,
      @Nullable Rate failureRate,
      double p,
      boolean gathers,
      @Nullable String shortfall) {
    public long failures() {
      return failureRate == null ? 0 : failureRate.events();
    }
  }

  /** Counts the trials of a record as they are read. */
  static final class Builder {
    private final List<NodeShare> shares;
    private final long[] trials;
    private final long[] judged;
    private final long[] failures;
    private int current;

    Builder(List<NodeShare> shares) {
      this.shares = shares;
      trials = new long[shares.size()];
      judged = new long[shares.size()];
      failures = new long[shares.size()];
    }

    void add(Outcome outcome) {
      while (current < shares.size() && trials[current] == shares.get(current).trials()) {
        current++;
      }
      if (current < shares.size()) {
        trials[current]++;
        judged[current] += outcome == Outcome.ERROR ? 0 : 1;
        failures[current] += outcome == Outcome.ERROR || outcome == Outcome.OK ? 0 : 1;
      }
    }

    NodeFailureAnalysis build() {
      long allFailures = Arrays.stream(failures).sum();
      long allJudged = Arrays.stream(judged).sum();
      double[] p = new double[shares.size()];
      for (int i = 0; i < p.length; i++) {
        Rate others =
            failures[i] == 0 ? null : Rate.of(allFailures - failures[i], allJudged - judged[i]);
        p[i] = others == null ? 1 : requireNonNull(Rate.of(failures[i], judged[i])).pAbove(others);
      }
      double[] adjusted = Holm.adjust(p);
      return new NodeFailureAnalysis(
          IntStream.range(0, p.length)
              .mapToObj(
                  i ->
                      new NodeResult(
                          shares.get(i).node(),
                          trials[i],
                          Rate.of(failures[i], judged[i]),
                          adjusted[i],
                          adjusted[i] < ALPHA,
                          shares.get(i).shortfall()))
              .toList());
    }
  }

  public boolean anyNodeFailsMoreOften() {
    return nodes.stream().anyMatch(NodeResult::gathers);
  }

  public String sentence() {
    List<NodeResult> marked = nodes.stream().filter(NodeResult::gathers).toList();
    long failed = nodes.stream().filter(node -> node.failures() > 0).count();
    if (failed == 0) {
      return "No trial failed on any node.";
    }
    if (marked.isEmpty()) {
      return "No node fails more often than chance explains: "
          + share(nodes.stream())
          + " failed, on "
          + failed
          + " of "
          + Formats.count(nodes.size(), "node")
          + ".";
    }
    return "Failures gather on "
        + Formats.firstFew(marked.stream().map(NodeResult::node).toList(), 16, ", ")
        + ": "
        + share(marked.stream())
        + " there, against "
        + share(nodes.stream().filter(node -> !node.gathers()))
        + " elsewhere.";
  }

  private static String share(Stream<NodeResult> some) {
    List<Rate> rates = some.map(NodeResult::failureRate).filter(Objects::nonNull).toList();
    return rates.stream().mapToLong(Rate::events).sum()
        + " of "
        + Formats.count(rates.stream().mapToLong(Rate::trials).sum(), "trial");
  }
}
