package dev.shakedown.harness.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.ScenarioCatalog;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.TrialFixture;
import dev.shakedown.harness.monitor.StopReason;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.folder.RunWriter;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.summary.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunnerTest {
  private static final Axis<Integer> LOAD = Axis.count("load", "a number", 0, 9);
  private static final Spec SPEC = Spec.named("demo", "Tests.").axes(LOAD);

  @TempDir Path folder;

  @Test
  void everyPointGoesFirstAndThenTheyInterleaveInProportion() throws IOException {
    List<Integer> order =
        run("run", 1, null, Integer.MAX_VALUE, trial -> {}, 10, 100, 10).stream()
            .map(TrialRecord::point)
            .toList();
    assertThat(order.subList(0, 3)).containsExactlyInAnyOrder(0, 1, 2);
    assertThat(Collections.frequency(order.subList(0, 60), 0)).isBetween(4, 6);
    assertThat(Stream.of(0, 1, 2).map(point -> Collections.frequency(order, point)))
        .containsExactly(10, 100, 10);
  }

  @Test
  void aResumedRunIsTheSameRunWhereverItWasInterrupted() throws IOException {
    List<String> whole = steps(run("whole", 5, null, Integer.MAX_VALUE, trial -> {}, 3, 4));
    assertThat(whole)
        .doesNotHaveDuplicates()
        .hasSize(7)
        .isNotEqualTo(steps(run("other seed", 6, null, Integer.MAX_VALUE, trial -> {}, 3, 4)));
    for (int cut = 1; cut < 7; cut++) {
      assertThat(run("cut" + cut, 5, null, cut, trial -> {}, 3, 4)).hasSize(cut);
      assertThat(steps(run("cut" + cut, 5, null, Integer.MAX_VALUE, trial -> {}, 3, 4)))
          .isEqualTo(whole);
    }
  }

  @Test
  void aTrialsSeedReplaysItsChoices() throws IOException {
    List<Long> choices = new ArrayList<>();
    long seed =
        run("run", 1, null, Integer.MAX_VALUE, trial -> choices.add(trial.random().nextLong()), 3)
            .get(2)
            .id()
            .seed();
    run(
        "replay",
        seed,
        null,
        Integer.MAX_VALUE,
        trial -> choices.add(trial.random().nextLong()),
        1);
    assertThat(choices.get(3)).isEqualTo(choices.get(2)).isNotEqualTo(choices.get(1));
  }

  @Test
  void aRunBoundedByTimeStopsWithTheFirstTrialToEndPastIt() throws IOException {
    long duration = 300_000_000;
    List<TrialRecord> trials =
        run(
            "run",
            1,
            duration,
            Integer.MAX_VALUE,
            trial -> trial.pauseFor(Duration.ofMillis(10)),
            1);
    assertThat(trials)
        .filteredOn(trial -> trial.runElapsedNs() >= duration)
        .containsExactly(trials.get(trials.size() - 1));
    assertThat(Summary.of(RunFolder.open(folder.resolve("run"))).verdict()).isEqualTo(Verdict.PASS);
  }

  @Test
  void evidenceIsKeptForTheFirstFewOfEachSignatureAcrossAResume() throws IOException {
    Consumer<Trial> failing =
        trial -> trial.start(TrialFixture.shell("echo oops; exit 3")).awaitSuccess();
    run("run", 1, null, 3, failing, 8);
    List<TrialRecord> trials = run("run", 1, null, Integer.MAX_VALUE, failing, 8);
    assertThat(trials)
        .filteredOn(trial -> trial.evidence() != null)
        .hasSize(TrialRecorder.MAX_EVIDENCE_PER_SIGNATURE);
    assertThat(folder.resolve("run/evidence/1/1-job.txt"))
        .content()
        .contains("exited with status 3", "\noops\n");
    assertThat(folder.resolve("run/evidence/1/trial.txt"))
        .content()
        .contains("shakedown run demo -p load=0 --trials 1 --seed 1 ");
  }

  /** Starts the run, or resumes it if the folder exists, and returns its whole record. */
  private List<TrialRecord> run(
      String name,
      long seed,
      Long duration,
      int interruptAfter,
      Consumer<Trial> body,
      int... counts)
      throws IOException {
    List<Point> points =
        IntStream.range(0, counts.length)
            .mapToObj(
                load ->
                    new Point(
                        "demo",
                        Map.of("load", Integer.toString(load)),
                        counts[load],
                        true,
                        null,
                        60_000_000_000L,
                        60_000_000_000L))
            .toList();
    Plan plan = new Plan(null, duration, List.of(SPEC.info()), points, List.of(), null);
    RunHeader header =
        new RunHeader(
            1,
            "1",
            List.of(),
            seed,
            Map.of(),
            "2027-01-01T00:00:00Z",
            null,
            RunState.RUNNING,
            false,
            true,
            Map.of(),
            plan,
            List.of(),
            List.of());
    RunProgress runProgress = new RunProgress(plan);
    Path path = folder.resolve(name);
    try (TrialFixture rig = new TrialFixture();
        RunWriter writer =
            Files.exists(path)
                ? RunWriter.resume(path, runProgress::add)
                : RunWriter.create(path, header)) {
      TrialRecorder recorder =
          new TrialRecorder(
              writer,
              runProgress,
              rig.supervisor,
              trial -> {
                if (trial.number() == interruptAfter) {
                  rig.interruption.request();
                }
              });
      StopReason stopReason =
          new ScenarioRunner(
                  rig.host, new ScenarioCatalog(List.of(TrialFixture.scenario(SPEC, body))))
              .run(rig.supervisor, rig.interruption, recorder);
      writer.finish(stopReason == StopReason.COMPLETE ? RunState.COMPLETE : RunState.INTERRUPTED);
    }
    List<TrialRecord> trials = new ArrayList<>();
    RunFolder.open(path).forEachTrial(trials::add);
    return trials;
  }

  private static List<String> steps(List<TrialRecord> trials) {
    return trials.stream().map(trial -> trial.point() + " " + trial.id().seed()).toList();
  }
}
