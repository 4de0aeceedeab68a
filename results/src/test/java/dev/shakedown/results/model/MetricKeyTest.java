package dev.shakedown.results.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetricKeyTest {
  @Test
  void linksKeepTheSpellingThatStoredRunsHave() {
    MetricKey key = new MetricKey("bytes_per_second", Subject.link("n1", "n2.example"));
    assertThat(key).hasToString("bytes_per_second@n1/n2.example");
    assertThat(key.subject()).hasToString("link:n1/n2.example");
    assertThat(MetricKey.parse("bytes_per_second@n1/n2.example")).isEqualTo(key);
  }

  @Property(seed = "1", tries = 300)
  void everyKeyReadsBack(
      @ForAll boolean looksPrefixed,
      @ForAll @Chars({'a', '1', ':', '@', '.', ','}) @StringLength(min = 1, max = 5) String name) {
    String id = looksPrefixed ? "gpu:" + name : name;
    for (Subject subject :
        List.of(Subject.gpu(id), Subject.adapter(id + "/1"), Subject.link(id, name))) {
      MetricKey key = new MetricKey("speed", subject);
      assertThat(MetricKey.parse(key.toString())).isEqualTo(key);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"speed", "speed@", "speed@gpu:", "speed@switch:4"})
  void otherTextIsAPlainName(String text) {
    assertThat(MetricKey.parse(text)).isEqualTo(MetricKey.of(text));
  }
}
