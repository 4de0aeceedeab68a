package dev.shakedown.harness.run;

import dev.shakedown.harness.GpuBusyException;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.ScenarioCatalog;
import dev.shakedown.harness.TrialResult;
import dev.shakedown.harness.monitor.StopReason;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.TrialId;
import java.io.IOException;
import java.util.Optional;

/** Runs scenarios one trial at a time, so that none disturbs another's figures. */
public final class ScenarioRunner implements Runner {
  /** A host that starves Shakedown every time must not keep it from finishing. */
  private static final int MAX_REPEATS = 2;

  private final ScenarioCatalog catalog;

  public ScenarioRunner(ScenarioCatalog catalog) {
    this.catalog = catalog;
  }

  @Override
  public StopReason run(Supervisor supervisor, Cancellation cancellation, TrialRecorder recorder)
      throws IOException {
    Schedule schedule = recorder.newSchedule();
    for (TrialId id; (id = schedule.take(point -> true).orElse(null)) != null; ) {
      Optional<StopReason> ending = take(id, supervisor, cancellation, recorder);
      if (ending.isPresent()) {
        return ending.get();
      }
    }
    return StopReason.COMPLETE;
  }

  /** Runs and records one trial. Returns why no other may follow, if none may. */
  private Optional<StopReason> take(
      TrialId id, Supervisor supervisor, Cancellation cancellation, TrialRecorder recorder)
      throws IOException {
    Point point = recorder.plan().points().get(id.point());
    for (int repeats = 0; !cancellation.happened(); repeats++) {
      long began = System.nanoTime();
      long absence = supervisor.absence();
      TrialResult result;
      try {
        result =
            TrialResult.run(
                    catalog.get(point.scenario()),
                    new Params(point.params()),
                    id.seed(),
                    Deadlines.of(point),
                    supervisor,
                    cancellation)
                .orElse(null);
      } catch (GpuBusyException e) {
        return Optional.of(
            cancellation.happened() ? StopReason.INTERRUPTED : StopReason.GPU_IN_USE);
      }
      if (result == null) {
        break;
      }
      // A suspension would be in its figures. A failure is never thrown away.
      boolean spoiled =
          supervisor.absence() > absence
              && recorder.plan().scenarioOf(point).expects(result.outcome());
      if (!spoiled || repeats == MAX_REPEATS) {
        recorder.record(id, began, System.nanoTime(), result);
        return Optional.ofNullable(result.halt())
            .or(() -> Optional.of(StopReason.WARDEN_LOST).filter(lost -> supervisor.isLost()));
      }
    }
    return Optional.of(StopReason.INTERRUPTED);
  }
}
