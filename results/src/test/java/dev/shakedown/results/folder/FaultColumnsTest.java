package dev.shakedown.results.folder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.results.Runs;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.ExhaustedResource;
import dev.shakedown.results.model.Exhaustion;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.Quote;
import dev.shakedown.results.secret.SecretValues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FaultColumnsTest {
  private static final Fault FULL =
      Fault.of(Outcome.CRASHED, Cause.KILLED)
          .withRole("command")
          .withPhase("=compute")
          .withCall("MPI_Recv")
          .withSignal(11)
          .withCode(-3)
          .withPlace("parse<a, \"b\"> < main")
          .withQuote(new Quote("timed out", "timed out"))
          .withExhaustion(new Exhaustion(ExhaustedResource.DESCRIPTORS, null, null, null));

  @TempDir Path folder;

  @Test
  void everyFieldIsReadBack() throws IOException {
    new Runs().point(1, 1).faulty(1, FULL).write(folder);
    assertThat(storedFault().fields()).isEqualTo(FULL.fields());
    assertThat(storedFault().signature()).isEqualTo(FULL.signature());
  }

  @Test
  void aRowWithACauseIsNotJudgedByItsWords() throws IOException {
    new Runs()
        .point(1, 1)
        .faulty(1, Outcome.EXHAUSTED, "ran out of ports, then hung: x")
        .write(folder);
    assertThat(storedFault().resource()).isNull();
    assertThat(storedFault().endedAs()).isEqualTo(Outcome.EXHAUSTED);
  }

  @Test
  void aCauseOrAResourceFromALaterVersionLeavesTheOutcome() throws IOException {
    new Runs().point(1, 1).faulty(1, FULL).write(folder);
    Path trials = folder.resolve("trials.csv");
    Files.writeString(
        trials,
        Files.readString(trials)
            .replace(",killed,", ",novel,")
            .replace(",descriptors,", ",novel,"));
    assertThat(storedFault().cause()).isEqualTo(Cause.UNKNOWN);
    assertThat(storedFault().outcome()).isEqualTo(Outcome.EXHAUSTED);
  }

  @Test
  void secretsAreHiddenInEveryFieldOfText() {
    String secret = "plum-tree-0123456789";
    Fault fault = FULL.withRole(secret).withPhase(secret).withCall(secret).withPlace(secret);
    Fault hidden = SecretValues.inEnvironment(Map.of("HF_TOKEN", secret)).hide(fault);
    assertThat(hidden.fields() + hidden.signature() + hidden.detail()).doesNotContain("plum");
    assertThat(hidden.place()).isEqualTo("<redacted:HF_TOKEN>");
    assertThat(hidden.endedAs()).isEqualTo(Outcome.CRASHED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          FAILED    | command exited with status 3: "bad"             | EXITED  | command | 3 |             | FAILED    | false
          FAILED    | command never printed 'done'                    | UNKNOWN | command |   |             | FAILED    | false
          FAILED    | probe exited with status 3                      | UNKNOWN |         |   |             | FAILED    | false
          FAILED    | target: "Connection timed out"                  | UNKNOWN |         |   |             | FAILED    | true
          CRASHED   | command reached the timeout                     | UNKNOWN | command |   |             | CRASHED   | true
          EXHAUSTED | ran out of ports: "bind: EADDRINUSE"            | UNKNOWN |         |   | PORTS       | FAILED    | false
          EXHAUSTED | ran out of descriptors: "EMFILE"                | UNKNOWN |         |   | DESCRIPTORS | FAILED    | false
          EXHAUSTED | ran out of ports, then hung: sh sleeps          | UNKNOWN |         |   | PORTS       | HUNG      | false
          EXHAUSTED | ran out of ports, then slow: command            | UNKNOWN |         |   | PORTS       | SLOW      | false
          EXHAUSTED | ran out of ports, then crashed: sh died         | UNKNOWN |         |   | PORTS       | CRASHED   | false
          EXHAUSTED | client N was refused                            | UNKNOWN |         |   |             | EXHAUSTED | false
          """)
  void anOldRowGetsItsFieldsFromItsSignature(
      Outcome outcome,
      String signature,
      Cause cause,
      String role,
      Integer code,
      ExhaustedResource resource,
      Outcome endedAs,
      boolean timedOut) {
    assertThat(OldFaultRows.parse(outcome, signature, "its detail"))
        .extracting(
            Fault::outcome,
            Fault::signature,
            Fault::detail,
            Fault::cause,
            Fault::role,
            Fault::code,
            Fault::resource,
            Fault::endedAs,
            Fault::timedOut)
        .containsExactly(
            outcome, signature, "its detail", cause, role, code, resource, endedAs, timedOut);
  }

  private Fault storedFault() {
    List<Fault> faults = new ArrayList<>();
    RunFolder.open(folder).forEachTrial(trial -> faults.add(trial.fault()));
    return faults.get(0);
  }
}
