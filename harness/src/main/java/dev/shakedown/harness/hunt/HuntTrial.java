package dev.shakedown.harness.hunt;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.TrialResult;
import dev.shakedown.harness.evidence.CrashHandler;
import dev.shakedown.harness.evidence.ProcessInspector;
import dev.shakedown.harness.evidence.ProcessTreeSnapshot;
import dev.shakedown.harness.ports.PortCounter;
import dev.shakedown.harness.ports.PortEvidence;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.StopTimeouts;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.SparseHistogram;
import dev.shakedown.results.model.TrialId;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One trial of a hunt. It never blocks, so that one thread can fly a thousand. */
final class HuntTrial {
  private static final Duration BRIEF = Duration.ofMillis(20);

  final TrialId turn;
  final long began = System.nanoTime();
  final TrialProcesses crew;

  private final Child child;
  private final Runnable onEvent;
  private final PortCounter ports;

  /** Null if the user allows such crashes. */
  private final @Nullable ChildCrashes childCrashes;

  private @Nullable PortEvidence portsAtFault;
  private @Nullable CompletableFuture<ProcessTreeSnapshot> inspection;
  private boolean stopping;
  private boolean abandoned;

  /** The onEvent rings, on any thread, when {@link #advance} has something to do. */
  HuntTrial(
      Plan plan,
      TrialId id,
      StopTimeouts stopTimeouts,
      Supervisor supervisor,
      PortCounter ports,
      Consumer<HuntTrial> onEvent)
      throws IOException {
    Point point = plan.points().get(id.point());
    this.turn = id;
    this.ports = ports;
    HuntSpec hunt = requireNonNull(plan.hunt());
    Launch launch = ports.configure(launch(hunt, point, id)).with(stopTimeouts);
    this.onEvent = () -> onEvent.accept(this);
    this.crew = new TrialProcesses(supervisor, Deadlines.of(point), () -> false, this.onEvent);
    Optional<Launch> preloaded =
        hunt.crashStacks() ? CrashHandler.preloaded(crew.folder(), launch) : Optional.empty();
    this.child = crew.startOneOfMany(CrashHandler.notedIn(crew.folder(), preloaded.orElse(launch)));
    if (hunt.childrenMayCrash()) {
      child.allowOrphansToCrash();
      this.childCrashes = null;
    } else {
      this.childCrashes = new ChildCrashes(crew, child, preloaded.isPresent());
    }
  }

  /**
   * Takes what has happened, and has the processes inspected as soon as there is a fault. True once
   * that is done and they await {@link #stop}.
   */
  boolean advance(ProcessInspector inspector, Executor inspecting) {
    crew.advance();
    if (childCrashes != null && crew.isEmpty() && crew.fault() == null && !stopping) {
      childCrashes.checkCleanTrial();
    }
    if (stopping || crew.fault() == null || isOver()) {
      return false;
    }
    if (inspection == null) {
      List<ProcessHandle> keepers = crew.freeze();
      CompletableFuture<ProcessTreeSnapshot> result = new CompletableFuture<>();
      inspection = result;
      inspecting.execute(
          () -> {
            try {
              result.complete(
                  result.isDone()
                      ? ProcessTreeSnapshot.NONE
                      : inspector.inspect(keepers, crew.folder()));
            } finally {
              result.complete(ProcessTreeSnapshot.NONE);
              onEvent.run();
            }
          });
      lookAtPorts();
    }
    return inspection.isDone();
  }

  /** Whether its processes have gone, and have left nothing more to look at. */
  boolean isOver() {
    return crew.isEmpty()
        && (stopping || crew.fault() == null || !CrashHandler.anyIn(crew.folder()));
  }

  /**
   * Once it is over: whether it was brief, and will be recorded as ok with no look at the ports.
   */
  boolean isBriefAndClean() {
    return System.nanoTime() - began < BRIEF.toNanos()
        && !stopping
        && turn.round() > 1
        && crew.fault() == null;
  }

  void stop() {
    stopping = true;
    crew.stop();
    onEvent.run();
  }

  /** Ends a trial that has shown no fault so far. It will not count. */
  void abandon() {
    if (crew.fault() == null && !stopping) {
      abandoned = true;
      stop();
    }
  }

  boolean isAbandoned() {
    return abandoned;
  }

  ProcessTreeSnapshot snapshot() {
    if (inspection == null) {
      return ProcessTreeSnapshot.NONE;
    }
    inspection.complete(
        ProcessTreeSnapshot.NONE); // the processes may have ended while they waited their turn
    return inspection.join();
  }

  TrialResult result() {
    Fault fault = crew.fault();
    if (fault != null) {
      if (childCrashes != null) {
        childCrashes.checkFailedTrial(fault, snapshot());
      }
      return TrialResult.failed(crew, snapshot(), lookAtPorts(), ports.take());
    }
    if (turn.round() == 1) {
      ports.look(); // so that even the briefest point has a sample
    }
    Duration duration = Duration.ofNanos(child.awaitExit().at() - child.startedAt());
    return new TrialResult(
        null,
        crew.usage(),
        Map.of(),
        Map.of(HuntSpec.DURATION.name(), SparseHistogram.of(duration)),
        Map.of(),
        List.of(),
        ports.take(),
        null);
  }

  private PortEvidence lookAtPorts() {
    if (portsAtFault == null) {
      ports.look();
      portsAtFault = ports.evidenceSince(began);
    }
    return portsAtFault;
  }

  private static Launch launch(HuntSpec hunt, Point point, TrialId id) {
    Launch launch =
        Launch.of(HuntSpec.ROLE, hunt.commandAt(point))
            .in(hunt.directory())
            .judgedBy(hunt.criteria());
    String usersLocale =
        System.getProperty("shakedown.lcAll"); // set if the script had to change it
    if (usersLocale != null) {
      launch = launch.variable("LC_ALL", usersLocale);
    }
    return launch.variables(hunt.variablesAt(point, id));
  }
}
