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
  void identicalNodesAreSeldomBlamedButOneThatFailsTenTimesAsOftenIs() {
    long falseAlarms =
        IntStream.range(0, 200).filter(i -> analyse(0.004).anyNodeFailsMoreOften()).count();
    long named =
        IntStream.range(0, 200)
            .filter(i -> analyse(0.04).sentence().startsWith("Trials fail more often on n3:"))
            .count();

    assertThat(falseAlarms).isLessThanOrEqualTo(10);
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

  private NodeFailureAnalysis analyse(double rateOfN3) {
    NodeFailureAnalysis.Builder builder =
        new NodeFailureAnalysis.Builder(
            IntStream.range(0, 16)
                .mapToObj(node -> new NodeShare("n" + node, 500, null, null))
                .toList());
    for (int trial = 0; trial < 16 * 500; trial++) {
      double rate = trial / 500 == 3 ? rateOfN3 : 0.004;
      builder.add(random.nextDouble() < rate ? Outcome.HUNG : Outcome.OK);
    }
    return builder.build();
  }
}
