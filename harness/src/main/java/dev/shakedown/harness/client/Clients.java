package dev.shakedown.harness.client;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.MeasurementWindow;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.host.Cpu;
import dev.shakedown.harness.nvidia.Gpus;
import dev.shakedown.harness.nvidia.mps.MpsClientLimits;
import dev.shakedown.harness.nvidia.mps.MpsMonitor;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Signal;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/** Describes launches of {@code shakedown-client}, and reads what such a child reports. */
public record Clients(Sharing sharing, long seed) {
  public static final Axis<Integer> BODIES =
      Axis.size("bodies", "bodies in the n-body system", 2, 1 << 22);
  public static final Axis<Integer> CLIENTS =
      Axis.count("clients", "clients that run at once", 1, 1024);
  public static final Axis<Duration> WINDOW =
      Axis.duration("window", "how long each trial measures", "20ms", "1d");

  /** The role of a client that is left alone, whose fate a failed trial tells. */
  public static final String BYSTANDER = "bystander";

  public static final int PROBE_BODIES = 256;

  /** Counted as N² a step. */
  public static final Metric INTERACTIONS =
      Metric.higher("interactions_per_second", "interactions", Metric.PER_SECOND);

  public static final Latency STEP = new Latency("step", "step time");

  /** From the signal that stops one client to the first checked result of the next. */
  public static final Latency RESTART = new Latency("restart", "restart");

  /** Interactions a second that any core manages, even in FP64 and without SIMD. */
  private static final double SLOW_CORE = 1e8;

  /** As in {@code client/main.c}. */
  private static final double SLICE_INTERACTIONS = 1 << 23;

  private static final double SMALLEST_SLICE = 256;

  /** What the host does for each body in a GPU's step, counted in interactions. */
  private static final double HOST_WORK = 64;

  /** The longest that a GPU should stay with one context while others wait. */
  private static final Duration TURN = Duration.ofMillis(100);

  public static Clients of(Trial trial) {
    return of(trial.params(), trial.seed());
  }

  public static Clients of(Params params, long seed) {
    return new Clients(params.value(Sharing.AXIS), seed);
  }

  /** Computes until it is stopped. */
  public Launch endless(String role, int bodies) {
    Launch launch =
        Launch.withStatusLines(role, NativeFile.CLIENT)
            .option("backend", sharing.backend())
            .option("bodies", bodies)
            .option("seed", seed);
    return sharing.isMps() ? launch.option("mps", NativeFile.MPS.path()) : launch;
  }

  public Launch oneStep(String role, int bodies) {
    return endless(role, bodies).option("steps", 1);
  }

  /** The smallest job that shows whether the device still works. */
  public Launch probe(String role) {
    return oneStep(role, PROBE_BODIES);
  }

  /** Stops a client now, and returns when that was. It may take a while yet to end. */
  public static long stop(Trial trial, Child client, StopMethod how) {
    long began = trial.clock().nanoTime();
    if (how != StopMethod.TERMINATE_CLIENT) {
      client.signal(how.signal());
      return client.signalledAt();
    }
    long pid = client.pid();
    client.expectFault(fault -> fault.outcome() == Outcome.FAILED); // its next call gets an error
    boolean attached = client.values().containsKey("multiprocessors");
    boolean terminated = trial.monitor(MpsMonitor.class).mps().terminate(pid);
    if (attached && !terminated) {
      throw new TrialEnded(
          Outcome.ERROR,
          "terminate_client cannot be used: the daemon does not know the client by its pid here");
    }
    // One that is not attached yet could be by the time that a signal reached it.
    client.signal(terminated ? how.signal() : Signal.FINISH);
    return began;
  }

  /** Why the point's {@code stop} means nothing with its {@code sharing}; empty if it does. */
  public static Optional<String> stopMismatch(Params params) {
    return params.value(StopMethod.AXIS).mismatch(params.value(Sharing.AXIS));
  }

  public static Optional<String> stopObstacle(Params params) {
    return params.value(StopMethod.AXIS).skipReason(params.host(), params.value(Sharing.AXIS));
  }

  /** Whether the point sends a signal to a client of MPS that may be busy. */
  public static boolean signalsUnderMps(Params params) {
    return params.value(Sharing.AXIS).isMps() && params.value(StopMethod.AXIS).isSignal();
  }

  /** Computes for the length of a {@link MeasurementWindow}, and reports how much it got done. */
  public Launch timed(String role, int bodies) {
    return endless(role, bodies).option("timed", 1);
  }

  /**
   * Script that stops a client and then runs the next. A shell cannot aim at a phase, so it waits
   * until the victim has had time to compute.
   */
  public String restartInShell(StopMethod stop, int victimBodies, int probeBodies) {
    Launch victim = endless("victim", victimBodies);
    Duration computing = sharing == Sharing.CPU ? Duration.ofMillis(200) : Duration.ofSeconds(2);
    String stopped =
        stop == StopMethod.TERMINATE_CLIENT
            ? "{ %s & sleep %s; %s release $! || exit; kill $!; wait; }"
                .formatted(
                    ShellTrial.line(victim),
                    ShellTrial.seconds(computing),
                    Formats.shellWord(NativeFile.MPS.path().toString()))
            : stop == StopMethod.EXIT
                ? ShellTrial.lasting(computing, victim)
                : "{ timeout --foreground -s %s %s %s; s=$?; ((s == 124 || s == 137)) || exit $s; }"
                    .formatted(stop.name(), ShellTrial.seconds(computing), ShellTrial.line(victim));
    return stopped + " && " + ShellTrial.line(oneStep("probe", probeBodies));
  }

  /** Waits for its first checked result, and returns when that came. */
  public static long firstResultAt(Child client) {
    return client.count("first_result_at");
  }

  /** The code of the CUDA error that the client has failed with, if it has. */
  public static OptionalLong cudaError(Fault fault) {
    Integer code = fault.code();
    return fault.cause() == Cause.REPORTED && code != null
        ? OptionalLong.of(code)
        : OptionalLong.empty();
  }

  /** Whether the client's fault is that CUDA gave it an error in place of a context. */
  public static boolean wasRefusedAContext(Child client, Fault fault) {
    return cudaError(fault).isPresent() && !client.values().containsKey("multiprocessors");
  }

  /** Waits for a timed client to finish, records its steps, and returns its rate of work. */
  public static double awaitThroughput(Trial trial, Child client, MeasurementWindow window) {
    trial.record(STEP, client.awaitSuccess().latency(STEP.name()));
    return (double) client.count("interactions") / window.seconds();
  }

  /** What so many clients at once ask of a GPU, at this point. */
  public static GpuUse gpuUse(Params params, int clients) {
    return params.value(Sharing.AXIS) == Sharing.CPU
        ? GpuUse.NONE
        : GpuUse.ofSystems(clients, params.value(BODIES), false).by(params.value(Sharing.AXIS));
  }

  /** The longest that one of so many clients should take between heartbeats, even as it starts. */
  public static Duration longestSilence(Params params, int clients) {
    Duration startUp =
        params.value(Sharing.AXIS) == Sharing.CPU
            ? Duration.ZERO
            : Gpus.START_UP.plusSeconds(clients);
    return startUp.plus(longestSlice(params, clients));
  }

  /** The longest that one of so many clients should take over a slice; on a GPU, over a step. */
  public static Duration longestSlice(Params params, int clients) {
    int bodies = params.value(BODIES);
    double slowing =
        params.has(MpsClientLimits.THREAD_PERCENT)
            ? 100.0 / params.value(MpsClientLimits.THREAD_PERCENT)
            : 1;
    return params.value(Sharing.AXIS) == Sharing.CPU
        ? longestSilence(clients, bodies)
        : Gpus.timeFor(slowing * bodies * bodies, false)
            .plus(TURN)
            .multipliedBy(clients)
            .plus(timeFor(HOST_WORK * bodies * Cpu.oversubscription(clients)));
  }

  /** The longest that one of so many clients on the CPU should take between heartbeats. */
  public static Duration longestSilence(int clients, int bodies) {
    return timeFor(
        Math.max(SLICE_INTERACTIONS, SMALLEST_SLICE * bodies) * Cpu.oversubscription(clients));
  }

  /** The longest that one core should take over so many interactions. */
  public static Duration timeFor(double interactions) {
    return Duration.ofMillis((long) (1000 * interactions / SLOW_CORE));
  }
}
