package dev.shakedown.harness.run;

import dev.shakedown.harness.Attempt;
import dev.shakedown.harness.Catalog;
import dev.shakedown.harness.Interruption;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.Turn;
import java.io.IOException;
import java.util.Optional;

/** Runs scenarios one trial at a time, so that none disturbs another's figures. */
public final class ScenarioRunner implements Runner {
  /** A host that starves Shakedown every time must not keep it from finishing. */
  private static final int MOST_REPEATS = 2;

  private final Catalog catalog;

  public ScenarioRunner(Catalog catalog) {
    this.catalog = catalog;
  }

  @Override
  public Ending run(Supervisor supervisor, Interruption interruption, Recorder recorder)
      throws IOException {
    Schedule schedule = recorder.newSchedule();
    for (Turn turn; (turn = schedule.take(point -> true).orElse(null)) != null; ) {
      Point point = recorder.plan().points().get(turn.point());
      long began;
      long absence;
      int repeats = 0;
      Optional<Attempt> attempt;
      do {
        began = System.nanoTime();
        absence = supervisor.absence();
        attempt =
            interruption.happened()
                ? Optional.empty()
                : Attempt.run(
                    catalog.get(point.scenario()),
                    new Params(point.params()),
                    turn.seed(),
                    Deadlines.of(point),
                    supervisor,
                    interruption);
        // A suspension would be in its figures. A failure is never thrown away.
      } while (supervisor.absence() > absence
          && attempt
              .filter(each -> recorder.plan().scenarioOf(point).expects(each.outcome()))
              .isPresent()
          && repeats++ < MOST_REPEATS);
      if (attempt.isEmpty()) {
        return Ending.INTERRUPTED;
      }
      recorder.record(turn, began, attempt.get());
      if (attempt.get().survivors() || supervisor.isLost()) {
        return attempt.get().survivors() ? Ending.SURVIVOR : Ending.WARDEN_LOST;
      }
    }
    return Ending.COMPLETE;
  }
}
