package dev.shakedown.harness.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatusLineParserTest {
  @Test
  void aFaultsFieldsAreDataAndNoPartOfItsWords() {
    StatusLineParser parser = new StatusLineParser();
    parser.parse("phase context", 0, "probe");
    Fault fault =
        parser.parse("fault failed;call=cuInit;code=3;signal=15;ranks=0,2 it broke", 0, "probe");
    assertThat(fault)
        .extracting(
            Fault::cause, Fault::phase, Fault::call, Fault::code, Fault::signal, Fault::detail)
        .containsExactly(Cause.REPORTED, "context", "cuInit", 3, 15, "probe: it broke");
    assertThat(fault.ranks()).containsExactly(0, 2);
  }

  @Property(tries = 200, seed = "1")
  void noMessageIsTakenForAField(@ForAll String text) {
    Fault fault = new StatusLineParser().parse("fault wrong ;code=1" + text, 0, "job");
    assertThat(fault.code()).isNull();
    assertThat(fault.message()).isEqualTo(";code=1" + text);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"ok", "failed;", "failed;code", "failed;code=x", "failed;ranks=", "failed;size=1"})
  void aBadHeadingIsMalformed(String heading) {
    assertThatRuntimeException()
        .isThrownBy(() -> new StatusLineParser().parse("fault " + heading + " text", 0, "job"));
  }
}
