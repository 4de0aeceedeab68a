package dev.shakedown.results.summary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.results.model.NodeShare;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.stats.Rate;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NodeFailureAnalysisTest {
  private final Random random = new Random(9);

  @Test
  void likeNodesAreSeldomAccusedAndOneThatFailsTenTimesAsOftenIsNamed() {
    long accused =
        IntStream.range(0, 200).filter(i -> survey(0.004).anyNodeFailsMoreOften()).count();
    long named =
        IntStream.range(0, 200)
            .filter(i -> survey(0.04).sentence().startsWith("Failures gather on n3:"))
            .count();

    assertThat(accused).isLessThanOrEqualTo(10);
    assertThat(named).isGreaterThanOrEqualTo(185);
  }

  @Test
  void aNodeWithNoTrialKeepsItsRowAndErrorsCountInNoRate() {
    NodeFailureAnalysis.Builder builder =
        new NodeFailureAnalysis.Builder(
            List.of(new NodeShare("a", 0, "down", null), new NodeShare("b", 3, null, null)));
    Stream.of(Outcome.OK, Outcome.ERROR, Outcome.HUNG).forEach(builder::add);

    List<NodeFailureAnalysis.NodeResult> nodes = builder.build().nodes();

    assertThat(nodes).map(NodeFailureAnalysis.NodeResult::trials).containsExactly(0L, 3L);
    assertThat(nodes)
        .map(NodeFailureAnalysis.NodeResult::failureRate)
        .containsExactly(null, Rate.of(1, 2));
  }

  private NodeFailureAnalysis survey(double rateOfThird) {
    NodeFailureAnalysis.Builder builder =
        new NodeFailureAnalysis.Builder(
            IntStream.range(0, 16)
                .mapToObj(node -> new NodeShare("n" + node, 500, null, null))
                .toList());
    for (int trial = 0; trial < 16 * 500; trial++) {
      builder.add(
          random.nextDouble() < (trial / 500 == 3 ? rateOfThird : 0.004)
              ? Outcome.HUNG
              : Outcome.OK);
    }
    return builder.build();
  }
}
