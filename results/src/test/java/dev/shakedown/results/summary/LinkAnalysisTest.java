package dev.shakedown.results.summary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.model.Link;
import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.model.Subject;
import java.util.function.BiPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinkAnalysisTest {
  private final LinkAnalysis analysis = new LinkAnalysis();

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 5, 64})
  void aSlowNodeIsNamedOnceAndNotByItsLinks(int hosts) {
    addTrial(hosts, (low, high) -> low == 1 || high == 1);

    assertThat(LinkAnalysis.findings(analysis.links()))
        .singleElement()
        .matches(slow -> "n1".equals(slow.node()) && slow.text().startsWith("node n1 is slow"));
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 64})
  void aSlowLinkIsNotBlamedOnANode(int hosts) {
    addTrial(hosts, (low, high) -> low == 0 && high == 2);

    assertThat(LinkAnalysis.findings(analysis.links()))
        .singleElement()
        .extracting(Finding::subject)
        .isEqualTo("link:n0/n2");
  }

  @Test
  void aLinkThatWasSlowInOneTrialOnlyIsNoise() {
    addTrial(4, (low, high) -> low == 0 && high == 2);
    addTrial(4, (low, high) -> false);

    assertThat(analysis.links()).hasSize(6).noneMatch(Link::slow);
  }

  private void addTrial(int hosts, BiPredicate<Integer, Integer> slow) {
    for (int high = 1; high < hosts; high++) {
      for (int low = 0; low < high; low++) {
        Subject link = Subject.link("n" + low, "n" + high);
        analysis.add(
            new MetricKey(Link.BANDWIDTH.name(), link),
            slow.test(low, high) ? 4e9 : 10e9 + low * 1e7);
        analysis.add(new MetricKey(Link.LATENCY.name(), link), 1500 + high);
      }
    }
  }
}
