package dev.shakedown.harness;

import dev.shakedown.harness.process.Crew;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.Transcript;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.model.Usage;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * What came of running a scenario's body once.
 *
 * @param fault null if all went well
 * @param metrics empty after an unexpected outcome, since a wrong answer has no speed; so are
 *     {@code latencies}
 * @param transcripts empty after an expected one
 * @param survivors whether a process outlived SIGKILL
 */
public record Attempt(
    @Nullable Fault fault,
    Usage usage,
    Map<String, Double> metrics,
    Map<String, Histogram> latencies,
    List<Transcript> transcripts,
    boolean survivors) {

  /** A scheduler signals every process of a job, and Shakedown's signal may come last. */
  private static final Duration CANCELLATION_LAG = Duration.ofMillis(300);

  /** Runs one trial and cleans up after it. Empty if it was interrupted, and so shows nothing. */
  public static Optional<Attempt> run(
      Scenario scenario,
      Params params,
      long seed,
      Deadlines deadlines,
      Supervisor supervisor,
      Interruption interruption)
      throws IOException {
    ScenarioInfo info = scenario.spec().info();
    Crew crew = new Crew(supervisor, deadlines, interruption::happened);
    Trial trial = new Trial(info, params, seed, crew);
    List<Transcript> transcripts = new ArrayList<>();
    try (crew) {
      try {
        scenario.run(trial);
      } catch (TrialEnded e) {
        crew.blame(e.fault());
      } catch (CancellationException e) {
        return Optional.empty();
      } catch (RuntimeException | AssertionError | LinkageError bug) {
        crew.blame(Fault.of(Outcome.ERROR, bug.toString()));
        transcripts.add(stackOf(bug));
      }
    }
    if (crew.looksCancelled() && interruption.happensWithin(CANCELLATION_LAG)) {
      return Optional.empty();
    }
    if (expected(info, crew.fault())) {
      demandMetrics(info, trial, crew);
    }
    if (expected(info, crew.fault())) {
      return Optional.of(
          new Attempt(
              crew.fault(),
              crew.usage(),
              trial.metrics(),
              trial.latencies(),
              List.of(),
              crew.hasSurvivors()));
    }
    transcripts.addAll(crew.transcripts());
    return Optional.of(
        new Attempt(
            crew.fault(), crew.usage(), Map.of(), Map.of(), transcripts, crew.hasSurvivors()));
  }

  public Outcome outcome() {
    return fault == null ? Outcome.OK : fault.outcome();
  }

  private static boolean expected(ScenarioInfo info, @Nullable Fault fault) {
    return fault == null || info.expects(fault.outcome());
  }

  private static void demandMetrics(ScenarioInfo info, Trial trial, Crew crew) {
    info.metrics().stream()
        .filter(metric -> !trial.metrics().containsKey(metric.name()))
        .forEach(
            metric ->
                crew.blame(
                    Fault.of(Outcome.ERROR, "the scenario did not record " + metric.name())));
  }

  private static Transcript stackOf(Throwable bug) {
    StringWriter stack = new StringWriter();
    bug.printStackTrace(new PrintWriter(stack));
    return new Transcript("shakedown", stack.toString());
  }
}
