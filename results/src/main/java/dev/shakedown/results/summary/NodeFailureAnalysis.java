package dev.shakedown.results.summary;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.model.NodeShare;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.stats.Holm;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says whether some nodes of a fleet's hunt fail more often than the others.
 *
 * @param nodes empty for a run on one host
 */
public record NodeFailureAnalysis(List<NodeResult> nodes) {
  private static final double ALPHA = 0.05;
  private static final int MAX_NAMED = 16;

  /**
   * One node's trials, at all points.
   *
   * @param shortfall why it did not run all its trials; null if it did
   * @param p the probability that chance alone gave it so many of the failures: Fisher's exact test
   *     against all the other nodes, one-sided, with Holm's correction
   * @param gathers whether it fails significantly more often than the other nodes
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
      // The record holds the trials of one node after those of another.
      while (current < shares.size() && trials[current] == shares.get(current).trials()) {
        current++;
      }
      if (current == shares.size()) {
        return;
      }
      trials[current]++;
      if (outcome != Outcome.ERROR) {
        judged[current]++;
        failures[current] += outcome == Outcome.OK ? 0 : 1;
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
      List<NodeResult> nodes = new ArrayList<>();
      for (int i = 0; i < p.length; i++) {
        NodeShare share = shares.get(i);
        Rate rate = Rate.of(failures[i], judged[i]);
        nodes.add(
            new NodeResult(
                share.node(),
                trials[i],
                rate,
                adjusted[i],
                adjusted[i] < ALPHA,
                share.shortfall()));
      }
      return new NodeFailureAnalysis(nodes);
    }
  }

  public boolean anyNodeFailsMoreOften() {
    return nodes.stream().anyMatch(NodeResult::gathers);
  }

  public String sentence() {
    List<NodeResult> worse = nodes.stream().filter(NodeResult::gathers).toList();
    long nodesWithFailures = nodes.stream().filter(node -> node.failures() > 0).count();
    if (nodesWithFailures == 0) {
      return "No trial failed on any node.";
    }
    if (worse.isEmpty()) {
      return "No node fails more often than chance explains: "
          + failedTrials(nodes.stream())
          + " failed, on "
          + nodesWithFailures
          + " of "
          + Formats.count(nodes.size(), "node")
          + ".";
    }
    return "Trials fail more often on "
        + Formats.firstFew(worse.stream().map(NodeResult::node).toList(), MAX_NAMED, ", ")
        + ": "
        + failedTrials(worse.stream())
        + " there, against "
        + failedTrials(nodes.stream().filter(node -> !node.gathers()))
        + " elsewhere.";
  }

  /** Returns text such as {@code 6 of 12 trials}. */
  private static String failedTrials(Stream<NodeResult> some) {
    List<Rate> rates = some.map(NodeResult::failureRate).filter(Objects::nonNull).toList();
    return rates.stream().mapToLong(Rate::events).sum()
        + " of "
        + Formats.count(rates.stream().mapToLong(Rate::trials).sum(), "trial");
  }
}
