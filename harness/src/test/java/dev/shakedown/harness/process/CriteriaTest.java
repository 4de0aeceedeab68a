package dev.shakedown.harness.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.harness.TrialFixture;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.SuccessCriteria;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CriteriaTest {
  @AutoClose private final TrialFixture fixture = new TrialFixture();

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          echo all done                                                ; OK
          echo all done >&2 && exit 3                                  ; OK
          printf 'all do' && sleep 0.1 && printf ne                    ; OK
          printf 'all done\\r\\n'                                      ; OK
          echo not all done                                            ; FAILED
          true                                                         ; FAILED
          echo all done && exit 1                                      ; FAILED
          echo all done && seq 300000 && echo NaN at 7 && seq 300000   ; FAILED
          echo all done && head -c 49150 /dev/zero && printf 'NaN at 7' ; FAILED
          printf 'all done\\nNaN at\\n7\\n'                        ; OK
          """)
  void exitStatusesAndPatternsDecide(String script, Outcome outcome) throws IOException {
    SuccessCriteria criteria =
        new SuccessCriteria(List.of(0, 3), List.of("NaN at\\s[0-9]+"), List.of("^all done$"));
    assertThat(
            fixture
                .run(
                    trial ->
                        trial.start(TrialFixture.shell(script).judgedBy(criteria)).awaitSuccess())
                .outcome())
        .isEqualTo(outcome);
  }

  @Test
  void theSignatureQuotesTheLineThatMatched() throws IOException {
    Launch launch =
        TrialFixture.shell("echo step 9: energy drift; seq 99999; echo error: unrelated")
            .judgedBy(new SuccessCriteria(List.of(0), List.of("drift"), List.of()));
    assertThat(fixture.run(trial -> trial.start(launch).awaitSuccess()).fault().signature())
        .endsWith(": \"step N: energy drift\"");
  }
}
