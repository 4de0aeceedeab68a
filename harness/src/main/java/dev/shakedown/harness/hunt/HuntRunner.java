package dev.shakedown.harness.hunt;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.TrialResult;
import dev.shakedown.harness.evidence.ProcessInspector;
import dev.shakedown.harness.monitor.StopReason;
import dev.shakedown.harness.ports.PortCounter;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.StopTimeouts;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.harness.run.Runner;
import dev.shakedown.harness.run.TrialRecorder;
import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.TrialId;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps a hunt's lanes full from one thread. A few more take the evidence of failed trials. */
public final class HuntRunner implements Runner {
  private static final long LOOK_INTERVAL = TimeUnit.MILLISECONDS.toNanos(20);
  private static final int INSPECTORS = 8;

  private final StopTimeouts stopTimeouts;
  private @Nullable HuntTrial held;

  public HuntRunner(StopTimeouts stopTimeouts) {
    this.stopTimeouts = stopTimeouts;
  }

  @Override
  public void check(Plan plan, Supervisor supervisor) throws IOException {
    HuntValidator.check(plan, supervisor);
  }

  @Override
  public StopReason run(Supervisor supervisor, Cancellation cancellation, TrialRecorder recorder)
      throws IOException {
    ExecutorService inspecting = Executors.newFixedThreadPool(INSPECTORS, daemons("inspector"));
    // If it falls behind, the hunt waits: folders that pile up could fill the disk.
    ExecutorService sweeping =
        new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(1),
            daemons("sweeper"),
            new ThreadPoolExecutor.CallerRunsPolicy());
    try (HuntNetworks networks =
        new HuntNetworks(requireNonNull(recorder.plan().hunt()), supervisor)) {
      return new HuntLoop(supervisor, cancellation, recorder, networks, inspecting, sweeping).fly();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return StopReason.INTERRUPTED;
    } finally {
      inspecting.shutdown();
      sweeping.shutdown();
    }
  }

  /** Stays while a held hang lives, since nothing that Shakedown started may outlive it. */
  @Override
  public void linger(Cancellation cancellation, Consumer<String> messages) {
    if (held != null) {
      messages.accept(
          "holding trial "
              + held.turn.number()
              + " for a debugger (gdb -p PID): "
              + String.join(", ", held.snapshot().titles()));
      messages.accept("press Ctrl-C to end it");
      try (TrialProcesses processes = held.crew) {
        while (!processes.isEmpty() && !cancellation.happensWithin(Duration.ofMillis(100))) {
          processes.advance();
        }
      }
    }
  }

  private static ThreadFactory daemons(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  private final class HuntLoop {
    private final Supervisor supervisor;
    private final Cancellation cancellation;
    private final TrialRecorder recorder;
    private final Executor inspecting;
    private final Executor sweeping;
    private final PendingResults pending;
    private final ProcessInspector inspector;
    private final HuntSpec hunt;
    private final ConcurrencySlots slots;
    private final HuntNetworks networks;
    private final Set<HuntTrial> flights = new LinkedHashSet<>();
    private final BlockingQueue<HuntTrial> ringing = new LinkedBlockingQueue<>();
    private @Nullable StopReason stopReason;

    HuntLoop(
        Supervisor supervisor,
        Cancellation cancellation,
        TrialRecorder recorder,
        HuntNetworks networks,
        Executor inspecting,
        Executor sweeping) {
      this.networks = networks;
      this.supervisor = supervisor;
      this.cancellation = cancellation;
      this.recorder = recorder;
      this.inspecting = inspecting;
      this.sweeping = sweeping;
      this.pending = new PendingResults(recorder, cancellation);
      this.inspector = new ProcessInspector(supervisor, cancellation);
      this.hunt = requireNonNull(recorder.plan().hunt());
      this.slots = new ConcurrencySlots(recorder.plan(), recorder.newSchedule());
    }

    StopReason fly() throws IOException, InterruptedException {
      long nextLook = System.nanoTime();
      for (fillLanes(); !flights.isEmpty(); fillLanes()) {
        HuntTrial rung = ringing.poll(nextLook - System.nanoTime(), TimeUnit.NANOSECONDS);
        if (rung != null && flights.contains(rung)) {
          tend(rung);
        }
        if (System.nanoTime() >= nextLook) { // a hang rings no bell
          for (HuntTrial trial : List.copyOf(flights)) {
            tend(trial);
          }
          pending.recordUpTo(System.nanoTime());
          nextLook = System.nanoTime() + LOOK_INTERVAL;
        }
      }
      pending.recordUpTo(Long.MAX_VALUE);
      if (stopReason != null && stopReason != StopReason.COMPLETE) {
        return stopReason;
      }
      return pending.isWhole() ? StopReason.COMPLETE : StopReason.INTERRUPTED;
    }

    private void fillLanes() throws IOException {
      if (cancellation.happened() || supervisor.isLost()) {
        end(cancellation.happened() ? StopReason.INTERRUPTED : StopReason.WARDEN_LOST);
      }
      for (TrialId id;
          stopReason == null && (id = slots.next(flights.size()).orElse(null)) != null; ) {
        PortCounter ports = networks.at(recorder.plan().points().get(id.point()));
        try {
          flights.add(
              new HuntTrial(recorder.plan(), id, stopTimeouts, supervisor, ports, ringing::add));
        } catch (TrialEnded noNetwork) {
          end(
              cancellation.happensWithin(Cancellation.CANCELLATION_LAG)
                  ? StopReason.INTERRUPTED
                  : StopReason.NETWORK_LOST);
        }
      }
    }

    private void tend(HuntTrial trial) throws IOException {
      if (trial.advance(inspector, inspecting)) {
        if (hunt.hold()
            && held == null
            && stopReason == null
            && requireNonNull(trial.crew.fault()).outcome() == Outcome.HUNG) {
          held = trial;
          land(trial, System.nanoTime());
        } else {
          trial.stop();
        }
      } else if (trial.isOver() && trial.isBriefAndClean()) {
        // It cannot end the hunt, and its record and its folder would take as long as it did.
        flights.remove(trial);
        long ended = System.nanoTime();
        fillLanes();
        land(trial, ended);
        sweeping.execute(trial.crew::close);
      } else if (trial.isOver()) {
        trial.crew.close();
        land(trial, System.nanoTime());
      }
    }

    private void land(HuntTrial trial, long ended) throws IOException {
      flights.remove(trial);
      if (!trial.isAbandoned() && !cancellation.explains(trial.crew)) {
        TrialResult result = trial.result();
        pending.add(trial, ended, result);
        if (hunt.endsWith(result.fault()) || trial.equals(held)) {
          end(StopReason.COMPLETE);
        }
      }
      if (trial.crew.hasSurvivors()) {
        end(StopReason.SURVIVOR);
      }
    }

    /** Trials that have already failed are seen through; the others are dropped. */
    private void end(StopReason why) {
      if (stopReason == null) {
        stopReason = why;
        flights.forEach(HuntTrial::abandon);
      }
    }
  }
}
