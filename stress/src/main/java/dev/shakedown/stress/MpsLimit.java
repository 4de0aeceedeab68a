package dev.shakedown.stress;

import static dev.shakedown.harness.nvidia.mps.Mps.SETTLE_TIME;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.client.StopMethod;
import dev.shakedown.harness.client.WorkEstimates;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.host.ResourceLimits;
import dev.shakedown.harness.nvidia.CudaFaults;
import dev.shakedown.harness.nvidia.GpuAxis;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.harness.nvidia.mps.ClientStopper;
import dev.shakedown.harness.nvidia.mps.HostShortage;
import dev.shakedown.harness.nvidia.mps.MpsMonitor;
import dev.shakedown.harness.nvidia.mps.MpsSupport;
import dev.shakedown.harness.nvidia.mps.ServerLog;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Adds clients until MPS refuses one. A server that hangs instead, or that keeps the slots or the
 * memory of clients that have gone, slowly starves a node of its jobs.
 */
@AutoService(Scenario.class)
public final class MpsLimit implements Scenario {
  private static final Axis<Integer> MOST = Clients.CLIENTS.byDefault(128);
  private static final Axis<StopMethod> STOP = StopMethod.AXIS.byDefault(StopMethod.EXIT);
  private static final Metric LIMIT = Metric.higher("client_limit", "client limit", "clients");
  private static final Metric ADMITTED =
      Metric.higher("clients_admitted", "clients admitted", "clients").uncharted();

  private static final Duration BETWEEN_TRIES = Duration.ofMillis(200);

  /** Less than this may be the driver's own bookkeeping. */
  private static final long MEMORY_NOISE = 128 << 20;

  /** The first CUDA whose MPS has an error of its own for a refusal. */
  private static final String NAMED_REFUSALS = "11.4";

  /** The clients that were admitted, and the one that was not; null if none was refused. */
  private record ClientBatch(List<Child> clients, @Nullable Child refused) {}

  @Override
  public Spec spec() {
    return Spec.named(
            "mps.limit",
            "Adds MPS clients until one is refused, then checks that their slots and memory come"
                + " back.")
        .requirements("MPS, and a GPU that nothing else uses")
        .onGpu(params -> GpuUse.of(1, 0).by(Sharing.MPS).alone())
        .axes(MOST, STOP)
        .needs(params -> ResourceLimits.lackOfRoomFor(params.value(MOST)))
        .needs(params -> ClientStopper.skipReason(params.host(), params.value(STOP), Sharing.MPS))
        .disruptiveWhen(params -> params.value(STOP).isSignal())
        .caveat(
            "Where the trials are ok and not exhausted, no client was refused: the limit is higher"
                + " than the figure, and a lost slot would not have shown. Where there is no client"
                + " limit, the memory of the GPU or of the host ran out before the server's slots.")
        .metrics(ADMITTED)
        .metricsIfAny(LIMIT)
        .expectsExhaustionAt(LIMIT)
        .countsHangs()
        .trials(3)
        .deadlines(
            params ->
                Deadlines.allowing(
                    WorkEstimates.GPU_START_UP, Duration.ofSeconds(2L * params.value(MOST))));
  }

  /** A server may keep what it set up for its first clients, so memory is judged from then on. */
  @Override
  public void run(Trial trial) {
    ClientBatch first = fill(trial, 0);
    int limit = first.clients().size();
    empty(trial, first);
    boolean shortage = ranIntoShortage(trial, first);
    long freeBefore = settledMemory(trial);

    ClientBatch second = fill(trial, limit);
    empty(trial, second);
    // Memory is shared with whatever else is on the GPU, so a limit that it sets may waver.
    if (second.clients().size() < limit && !shortage) {
      throw slotsLost(limit + " were admitted at first, and then " + second.clients().size());
    }
    long lost = freeBefore - freeMemory(trial, freeBefore - MEMORY_NOISE);
    if (lost > MEMORY_NOISE) {
      String signature = "GPU memory did not come back";
      throw new TrialEnded(
          new Fault(Outcome.LEAKED, signature, signature + ": " + (lost >> 20) + " MiB"));
    }
    trial.record(ADMITTED, limit);
    if (!shortage) {
      trial.record(LIMIT, limit);
    }
    Child refused = first.refused();
    if (refused != null) {
      String how = shortage ? " was refused before the server was full" : " was refused";
      throw new TrialEnded(
          Fault.of(Outcome.EXHAUSTED, "client " + (limit + 1) + how)
              .withEarlier(refused.expectedFault().orElseThrow()));
    }
  }

  /** Ends the trial if a client was refused, and neither a full server nor a shortage was why. */
  private static boolean ranIntoShortage(Trial trial, ClientBatch batch) {
    Child refused = batch.refused();
    if (refused == null) {
      return false;
    }
    List<Child> clients = batch.clients();
    Fault error = refused.expectedFault().orElseThrow();
    ServerLog log = trial.monitor(MpsMonitor.class).mps().serverLog();
    MpsRefusal refusal =
        new MpsRefusal(
            CudaFaults.errorCode(error).orElseThrow(),
            clients.size(),
            expectedClients(trial.host(), trial.value(GpuAxis.SINGLE)),
            log.wasFull(),
            clients.isEmpty() ? 0 : clients.get(0).count("free_bytes"),
            clients.isEmpty() ? 0 : clients.get(clients.size() - 1).count("free_bytes"),
            HostShortage.find(log).isPresent());
    if (refusal.cause() == MpsRefusal.Cause.UNEXPLAINED) {
      throw refused.fail(
          Fault.of(
                  Outcome.FAILED,
                  "client "
                      + (clients.size() + 1)
                      + " was refused, though the server was not full and no memory was seen to run"
                      + " out")
              .withEarlier(error));
    }
    return refusal.cause() == MpsRefusal.Cause.SHORTAGE;
  }

  /**
   * A MIG device, or more connections for each client, lowers the limit by an amount that is not
   * documented. A driver that has no error for a full server is then taken at its word.
   */
  private static int expectedClients(Host host, String gpu) {
    boolean lowered =
        gpu.contains(":") || host.environment().containsKey("CUDA_DEVICE_MAX_CONNECTIONS");
    if (lowered && GpuInventory.of(host).cuda().isOlderThan(NAMED_REFUSALS)) {
      return 1;
    }
    return MpsSupport.of(host).documentedClientLimit(gpu);
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    String script =
        """
        fill() { rm -f "$TMPDIR"/{hold,said}; mkfifo "$TMPDIR/hold"; exec 8<>"$TMPDIR/hold"; all=()
          while ((${#all[@]} < %d)); do : >"$TMPDIR/said"; %s <"$TMPDIR/hold" >"$TMPDIR/said" 8>&- &
            until grep -qE 'idle|fault' "$TMPDIR/said"; do sleep 0.01; done; grep fault "$TMPDIR/said" && break; all+=($!); echo "${#all[@]}"; done
          %sexec 8>&-; wait; sleep 1; }
        fill; first=${#all[@]}; fill; ((first > 0 && ${#all[@]} >= first))\
        """
            .formatted(
                params.value(MOST),
                ShellTrial.line(client(1)),
                params.value(STOP).isSignal() ? "kill -s KILL ${all[*]}; " : "");
    return Optional.of(new Clients(Sharing.MPS, 1).inShell(script));
  }

  /** Until it has as many as are due, it gives the server time to free its slots. */
  private static ClientBatch fill(Trial trial, int due) {
    List<Child> admitted = new ArrayList<>();
    for (long refusals = 0; admitted.size() < trial.value(MOST); ) {
      Child client = startRefusable(trial, client(trial.seed()));
      if (client.awaitIdleOrExit()) {
        admitted.add(client);
      } else if (admitted.size() >= due || refusals++ >= SETTLE_TIME.dividedBy(BETWEEN_TRIES)) {
        return new ClientBatch(admitted, client);
      } else {
        trial.pauseFor(BETWEEN_TRIES);
      }
    }
    return new ClientBatch(admitted, null);
  }

  private static void empty(Trial trial, ClientBatch batch) {
    batch.clients().forEach(client -> ClientStopper.stop(trial, client, trial.value(STOP)));
    batch.clients().forEach(Child::awaitExit);
  }

  /** Once it has stopped rising. */
  private static long settledMemory(Trial trial) {
    long free = freeMemory(trial, 0);
    for (long tries = SETTLE_TIME.dividedBy(BETWEEN_TRIES); tries > 0; tries--) {
      trial.pauseFor(BETWEEN_TRIES);
      long later = freeMemory(trial, 0);
      if (later <= free) {
        break;
      }
      free = later;
    }
    return free;
  }

  /** As a lone client sees it. It gives the server time to reach what is due. */
  private static long freeMemory(Trial trial, long due) {
    for (long tries = SETTLE_TIME.dividedBy(BETWEEN_TRIES); ; tries--) {
      Child probe = startRefusable(trial, new Clients(Sharing.MPS, trial.seed()).probe("probe"));
      probe.awaitExit();
      if (probe.expectedFault().isEmpty() && (probe.count("free_bytes") >= due || tries == 0)) {
        return probe.count("free_bytes");
      }
      if (tries == 0) {
        throw slotsLost("no client is admitted any more");
      }
      trial.pauseFor(BETWEEN_TRIES);
    }
  }

  /** Starts a client that may fail to get a context, or run out of memory at any later call. */
  private static Child startRefusable(Trial trial, Launch launch) {
    Child client = trial.start(launch);
    return client.expectFault(
        fault ->
            CudaFaults.wasRefusedAContext(client, fault)
                || CudaFaults.errorCode(fault).orElse(0) == MpsRefusal.OUT_OF_MEMORY);
  }

  /** It proves its slot with one step, and then keeps it. */
  private static Launch client(long seed) {
    return new Clients(Sharing.MPS, seed).probe("client").option("hold", "teardown");
  }

  private static TrialEnded slotsLost(String detail) {
    String signature = "MPS slots did not come back";
    return new TrialEnded(new Fault(Outcome.LEAKED, signature, signature + ": " + detail));
  }
}
