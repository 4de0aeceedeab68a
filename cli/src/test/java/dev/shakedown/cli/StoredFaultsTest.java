package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The stored runs have no column for a fault's cause, so their fields come from the signatures. */
class StoredFaultsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          fleet | FAILED    | EXITED  | command | 1 | command exited with status 1
          hunt  | FAILED    | UNKNOWN | command |   | command printed a sign of failure: "NaN"
          gpu   | FAILED    | UNKNOWN |         |   | Xid 31
          ports | EXHAUSTED | UNKNOWN |         |   | N of N processes found no free port
          suite | HUNG      | UNKNOWN |         |   | probe in compute
          """)
  void aStoredFaultKeepsItsWordsAndGainsItsFields(
      String run, Outcome outcome, Cause cause, String role, Integer code, String signature) {
    List<Fault> faults = new ArrayList<>();
    RunFolder.open(Path.of("src/test/resources/format-1", run))
        .forEachTrial(
            trial -> {
              if (trial.outcome() == outcome) {
                faults.add(trial.fault());
              }
            });
    assertThat(faults)
        .isNotEmpty()
        .allSatisfy(
            fault ->
                assertThat(fault)
                    .extracting(
                        Fault::cause, Fault::role, Fault::code, Fault::resource, Fault::signature)
                    .containsExactly(cause, role, code, null, signature));
  }
}
