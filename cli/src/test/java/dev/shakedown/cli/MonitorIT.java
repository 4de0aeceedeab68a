package dev.shakedown.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shakedown.harness.Scenario;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.fleet.HuntMerger;
import dev.shakedown.results.folder.FleetFolder;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.summary.Summary;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** GPU telemetry while a trial runs: in long trials, interrupted trials, sets of GPUs and hunts. */
class MonitorIT extends AbstractIT {
  private static final String CUDA_PROGRAM =
      Checkout.file("native-kernels/target/native/shakedown-client") + " backend=cuda";

  /** The test's own timeout is far shorter than the trial's window. */
  @ParameterizedTest
  @CsvSource({"xid:79,Xid 79", "xid,Xid 31", "ecc,an uncorrected ECC error"})
  void anErrorOfTheGpuStopsALongTrial(String fault, String signature) throws Exception {
    JsonNode result =
        user.emulate("--fault " + fault, "run gpu.launch -p window=1h --trials 1 --json")
            .expect(1)
            .result();
    assertThat(result.get("signatures").findValuesAsText("text")).containsExactly(signature);
  }

  @Test
  void aTrialHoldsASetOfGpusAndMeasuresEachOfThem() throws Exception {
    installPlugIn();
    JsonNode summary =
        user.emulate("--gpus 3", "run site.all -p gpu=2+0 --trials 1 --json --out run")
            .expect(0)
            .json();

    assertThat(summary.at("/results/0/params/gpu").asText()).isEqualTo("0+2");
    assertThat(summary.get("gpus").findValuesAsText("gpu")).containsExactly("0", "2");
    assertThat(Files.readString(user.home.resolve("visible")).strip().split(","))
        .containsExactlyElementsOf(summary.get("gpus").findValuesAsText("uuid"));
    assertThat(trials().get(0).metrics().toString())
        .isEqualTo("{position@gpu:0=1.0, position@gpu:2=2.0}");
  }

  @Test
  void anInterruptedTrialKeepsItsMetricsAndItsTelemetry() throws Exception {
    installPlugIn();
    String command = "\"$SHAKEDOWN\" run site.all -p hold=1h --trials 1 --json --out run";
    JsonNode summary;
    try (User.Running running = user.startShell(User.emulated("--gpus 2", command))) {
      User.await("the trial's shell", () -> Files.exists(user.home.resolve("visible")));
      running.signal("INT");
      summary = running.finish().expect(130).json();
    }

    assertThat(summary.get("trials").asInt()).isZero();
    assertThat(summary.get("gpus").findValuesAsText("gpu")).containsExactly("0", "1");
    assertThat(summary.get("not_checked").toString())
        .contains("trial 1 (site.all)", "position of GPU 1");
  }

  @Test
  void anXidStopsTheTrialOfAHuntThatCausedIt() throws Exception {
    user.writeScript("job", CUDA_PROGRAM + " steps=1; exec sleep 3600\n");
    JsonNode summary =
        user.emulate("--fault xid", "hunt --trials 2 --stall 1h --timeout 2h --json -- ./job")
            .expect(1)
            .json();
    assertThat(summary.at("/results/0/outcomes/failed").asInt()).isEqualTo(2);
    assertThat(summary.at("/results/0/signatures/0/text").asText()).isEqualTo("Xid 31");
  }

  @Test
  void anXidAmongConcurrentTrialsFailsTheHuntButNoTrial() throws Exception {
    // Neither trial runs its program until both have started, or ends until both have run it.
    user.writeScript(
        "job",
        """
        await() { touch "$1$SHAKEDOWN_TRIAL"; until [ -e "$1"1 ] && [ -e "$1"2 ]; do sleep 0.05; done; }
        await started; %s steps=1; sleep 1; await done
        """
            .formatted(CUDA_PROGRAM));
    JsonNode summary =
        user.emulate("--fault xid", "hunt --trials 2 --concurrency 2 --json --out run -- ./job")
            .expect(1)
            .json();

    assertThat(summary.at("/results/0/outcomes/ok").asInt()).isEqualTo(2);
    assertThat(summary.get("findings").findValuesAsText("kind")).containsExactly("program-xid");
    user.run("report run --allow program-xid").expect(0);

    // A fleet's merged hunt has no telemetry of its own, and must still show the Xid.
    FleetFolder fleet = new FleetFolder(user.home.resolve("fleet"));
    Files.createDirectories(fleet.runs());
    RunHeader header =
        RunFolder.open(Files.move(user.home.resolve("run"), fleet.runOf("n1"))).header();
    Summary merged = Summary.of(HuntMerger.merge(fleet, header, List.of("n1"), Map.of(), Map.of()));
    assertThat(merged.findings())
        .extracting(Finding::kind, Finding::node)
        .containsExactly(tuple(FindingKind.PROGRAM_XID, "n1"));
  }

  @Test
  void aHuntCanAllowTheXidsOfItsProgram() throws Exception {
    user.writeScript("job", CUDA_PROGRAM + " steps=1; sleep 1\n");
    JsonNode summary =
        user.emulate("--fault xid", "hunt --trials 1 --allow program-xid --json --out run -- ./job")
            .expect(0)
            .json();
    assertThat(summary.at("/findings/0/allowed").asBoolean()).isTrue();

    // A fleet's own header has no allowed kinds, so the merged hunt must take the nodes'.
    FleetFolder fleet = new FleetFolder(user.home.resolve("fleet"));
    Files.createDirectories(fleet.runs());
    Files.move(user.home.resolve("run"), fleet.runOf("n1"));
    user.run("hunt --trials 1 --out plain -- true").expect(0);
    RunHeader header = RunFolder.open(user.home.resolve("plain")).header();
    Summary merged = Summary.of(HuntMerger.merge(fleet, header, List.of("n1"), Map.of(), Map.of()));
    assertThat(merged.findings())
        .extracting(Finding::kind, Finding::allowed)
        .containsExactly(tuple(FindingKind.PROGRAM_XID, true));
  }

  @Test
  void aHuntWithoutErrorsPassesAndRecordsOnlyTheGpuThatItUsed() throws Exception {
    user.writeScript("job", "sleep 1 | " + CUDA_PROGRAM + "\n");
    JsonNode summary = user.emulate("--gpus 2", "hunt --trials 1 --json -- ./job").expect(0).json();
    assertThat(summary.get("gpus").findValuesAsText("gpu")).hasSize(1);
  }

  private void installPlugIn() throws IOException {
    String classFile = AllGpusScenario.class.getName().replace('.', '/') + ".class";
    try (JarOutputStream jar =
            new JarOutputStream(Files.newOutputStream(user.home.resolve("site.jar")));
        InputStream compiled = ClassLoader.getSystemResourceAsStream(classFile)) {
      jar.putNextEntry(new JarEntry(classFile));
      compiled.transferTo(jar);
      jar.putNextEntry(new JarEntry("META-INF/services/" + Scenario.class.getName()));
      jar.write(AllGpusScenario.class.getName().getBytes(UTF_8));
    }
    user.with("SHAKEDOWN_PLUGINS", "site.jar");
  }
}
