package dev.shakedown.harness.mpi;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.host.Cpu;
import dev.shakedown.harness.host.ResourceLimits;
import dev.shakedown.harness.ports.Network;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.text.Durations;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;

/** The axes, needs and deadlines that the MPI scenarios share. */
public final class MpiAxes {
  public static final Axis<Integer> RANKS =
      Axis.count("ranks", "how many ranks the job has", 2, 16_384);
  public static final Axis<Integer> BYTES =
      Axis.bytes("bytes", "the size of each message", 1, 256 << 20);
  public static final Axis<Duration> WINDOW = Clients.WINDOW.byDefault("500ms");

  /**
   * Of the links round a ring of all ranks. It shows a silent fall back to TCP. {@link MpiJob#run}
   * records it.
   */
  public static final Metric TCP_SHARE =
      Metric.lower("tcp_share", "sent by TCP", Metric.SHARE).uncharted();

  /** Bytes a second that any transport manages. */
  private static final double SLOW_TRANSPORT = 2e7;

  /** What a library takes for itself in each rank. */
  private static final double RANK_BYTES = 64 << 20;

  /** How fast a slow launcher starts ranks and wires them up. */
  private static final double RANKS_A_SECOND = 50;

  private MpiAxes() {}

  /** The scenario adds its own axes, and then {@link #complete}. */
  public static Spec spec(String name, String purpose) {
    return Spec.named(name, purpose)
        .requirements("MPI")
        .axes(MpiLaunchConfig.MPI, MpiLaunchConfig.TRANSPORT);
  }

  /** The same for a scenario that is about TCP on this host. */
  public static Spec localTcpSpec(String name, String purpose) {
    return Spec.named(name, purpose)
        .axes(
            MpiLaunchConfig.MPI,
            Axis.choice(
                MpiLaunchConfig.TRANSPORT.name(),
                "how MPI carries messages",
                List.of(Transport.TCP)))
        .defaultBy(MpiLaunchConfig.HOSTS, MpiLaunchConfig.LOCAL, params -> MpiLaunchConfig.LOCAL);
  }

  /** So many ranks by default, or one for each host if that is more. */
  public static Spec withRanks(Spec spec, Object... usual) {
    Axis<Integer> axis = RANKS.byDefault(usual);
    return spec.axes(axis)
        .defaultBy(
            axis,
            axis.defaultsInWords() + "; at least one for each host",
            params -> Math.max(params.value(axis), new MpiLaunchConfig(params).hosts().size()));
  }

  /**
   * Completes a spec.
   *
   * @param bytesAtOnce the most that a rank moves between two signs of progress
   */
  public static Spec complete(
      Spec spec, ToIntFunction<Params> ranks, ToDoubleFunction<Params> bytesAtOnce) {
    return spec.optional(MpiLaunchConfig.HOSTS, MpiLaunchConfig.LOCAL)
        .optional(MpiLaunchConfig.LAUNCHER, Launcher.OWN)
        .optional(MpiLaunchConfig.LAUNCH_ARGUMENTS, MpiLaunchConfig.NONE)
        .optional(MpiLaunchConfig.ENVIRONMENT, MpiLaunchConfig.NONE)
        .optional(HeapCheck.AXIS, HeapCheck.NONE)
        .invalidWhen(
            params ->
                Optional.of("shared memory does not reach from one host to another")
                    .filter(
                        why ->
                            new MpiLaunchConfig(params).transport() == Transport.SHM
                                && new MpiLaunchConfig(params).hosts().size() > 1))
        .invalidWhen(
            params ->
                Optional.of(
                        "some hosts would get no rank, and go untested; give more ranks or pairs,"
                            + " or fewer hosts")
                    .filter(
                        why ->
                            ranks.applyAsInt(params) < new MpiLaunchConfig(params).hosts().size()))
        .invalidWhen(
            params ->
                Optional.of("a private network reaches no other host, nor Slurm")
                    .filter(
                        why ->
                            Network.of(params).isPrivate()
                                && (!new MpiLaunchConfig(params).isLocal()
                                    || params
                                        .valueOr(MpiLaunchConfig.LAUNCHER, "")
                                        .endsWith("srun"))))
        .needs(params -> new MpiLaunchConfig(params).skipReason())
        .needs(
            params ->
                new MpiLaunchConfig(params).isLocal()
                    ? ResourceLimits.lackOfMemory(
                        (long)
                            (ranks.applyAsInt(params)
                                * (RANK_BYTES + bytesAtOnce.applyAsDouble(params))))
                    : Optional.empty())
        .needs(
            params ->
                new MpiLaunchConfig(params).isLocal()
                    ? ResourceLimits.lackOfRoomFor(ranks.applyAsInt(params), 4, 5)
                    : Optional.empty())
        .deadlines(
            params ->
                deadlines(params, ranks.applyAsInt(params), bytesAtOnce.applyAsDouble(params)));
  }

  /** Why MPI cannot be handed a pointer into a GPU; empty if it can, or cannot be used at all. */
  public static Optional<String> lackOfCuda(Params params) {
    MpiLaunchConfig config = new MpiLaunchConfig(params);
    return config.skipReason().isPresent() || config.mpi().isCudaAware()
        ? Optional.empty()
        : Optional.of(config.mpi().version() + " does not report support for CUDA");
  }

  /** The job as a script, which compiles the ranks with the mpicc that it finds. */
  public static Optional<ShellTrial> inShell(Params params, int ranks, Launch task) {
    return inShell(
        params,
        ranks,
        task,
        "|| exit; (($(grep -ac 'value end\\.' \"$TMPDIR/said\") == " + ranks + "))");
  }

  /** The same, with other script after the job, whose output is in {@code $TMPDIR/said}. */
  public static Optional<ShellTrial> inShell(
      Params params, int ranks, Launch task, String judging) {
    MpiLaunchConfig config = new MpiLaunchConfig(params);
    if (config.skipReason().isPresent()) {
      return Optional.empty();
    }
    Launch job =
        config.launch(
            ranks,
            MpiJob.rankCommand(config, "@PROGRAM@", "shell", ranks, task.option("seed", "@SEED@")));
    // It prints while it compiles, or a slow compiler would pass for a hang.
    String script =
        "r=$PWD/rank-%s; [[ -x $r ]] || { %s & while kill -0 $! 2>/dev/null; do echo compiling; sleep 0.5; done; wait $!; } || exit 127; set -o pipefail; %s 2>&1 | tee \"$TMPDIR/said\" %s"
            .formatted(
                Integer.toHexString(
                    List.of(config.mpi().mpicc(), config.heapCheck().toString()).hashCode()),
                Formats.shellLine(
                    RankCompiler.command(
                        config.mpi().mpicc(), config.heapCheck() == HeapCheck.ASAN, "@PROGRAM@")),
                ShellTrial.line(job),
                judging)
            .replace("@PROGRAM@", "\"$r\"")
            .replace("@SEED@", "$SHAKEDOWN_SEED");
    return Optional.of(
        new ShellTrial(
            List.of("bash", "-c", script),
            List.of(NativeFile.RANK_SOURCE.path(), NativeFile.RANK_ARCHIVE.path())));
  }

  /** Ranks that share a core take turns, and each step of a library that spins may cost a turn. */
  private static Deadlines deadlines(Params params, int ranks, double bytesAtOnce) {
    MpiLaunchConfig config = new MpiLaunchConfig(params);
    double crowding =
        Cpu.oversubscription(config.isLocal() ? ranks : ranks / config.hosts().size());
    double seconds =
        config.heapCheck().slowdown()
            * ((config.isLocal() ? 0 : 10 + config.hosts().size() / 10.0)
                + ranks / RANKS_A_SECOND
                + crowding * (0.5 + bytesAtOnce / SLOW_TRANSPORT));
    Duration silence = Duration.ofMillis((long) (1000 * seconds));
    return Deadlines.allowing(
        silence,
        Durations.parse(params.canonical().getOrDefault(WINDOW.name(), "1s"))
            .multipliedBy(2)
            .plus(silence.multipliedBy(10)));
  }
}
