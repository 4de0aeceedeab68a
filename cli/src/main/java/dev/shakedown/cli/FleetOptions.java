package dev.shakedown.cli;

import dev.shakedown.cli.fleet.FleetPlan;
import dev.shakedown.cli.options.RunOptions;
import dev.shakedown.cli.suite.LimitsFile;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.ScenarioCatalog;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.mpi.HostList;
import dev.shakedown.harness.mpi.MpiLaunchConfig;
import dev.shakedown.results.accept.LinkResults;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Durations;
import dev.shakedown.results.text.Numbers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The fleet's own options, which may stand before {@code run} or {@code hunt}, or after. */
final class FleetOptions {
  /** Nothing that a line of directives would need quoted. */
  private static final String PLAIN = "[\\w.,:=+*/@%&|()\\[\\]-]{1,1024}";

  private static final String SLURM_TIME = "(?i)(\\d+-)?\\d+(:\\d+){0,2}|unlimited|infinite";

  /** With any of these a job would not be one, on its node alone, that can be followed. */
  private static final List<String> RESERVED =
      List.of(
          "job-name",
          "nodelist",
          "nodefile",
          "nodes",
          "exclusive",
          "oversubscribe",
          "requeue",
          "output",
          "error",
          "array",
          "wait",
          "wrap",
          "test-only",
          "clusters");

  private static final List<String> LAUNCH_AXES = List.of("mpi", "launcher", "launch_args", "env");

  @Option(
      names = "--nodes",
      order = 1,
      paramLabel = "LIST",
      description = "The nodes to test, such as gpu[01-64].")
  @Nullable String nodes;

  @Option(
      names = "--limits",
      order = 2,
      paramLabel = "FILE",
      description = "Check each node against the [[limit]] tables in this TOML file.")
  @Nullable Path limits;

  @Option(
      names = "--margin",
      order = 3,
      paramLabel = "PERCENT",
      description = "How much worse than identical nodes a node may be. Default: 5%%.")
  @Nullable String margin;

  @Option(
      names = "--tails",
      order = 4,
      description = "Judge the p90, p99 and p99.9 latencies as well as the medians.")
  boolean tails;

  @Option(
      names = "--partition",
      order = 5,
      paramLabel = "NAME",
      description = "The Slurm partition for the jobs.")
  @Nullable String partition;

  @Option(
      names = "--account",
      order = 6,
      paramLabel = "NAME",
      description = "The Slurm account for the jobs.")
  @Nullable String account;

  @Option(
      names = "--reservation",
      order = 7,
      paramLabel = "NAME",
      description = "The Slurm reservation for the jobs.")
  @Nullable String reservation;

  @Option(
      names = "--gres",
      order = 8,
      paramLabel = "LIST",
      description = "The generic resources that each job asks for, such as gpu:8.")
  @Nullable String gres;

  @Option(
      names = "--time",
      order = 9,
      paramLabel = "TIME",
      description = "The time limit of each job, such as 90m or 1:30:00.")
  @Nullable String time;

  @Option(
      names = "--sbatch",
      order = 10,
      paramLabel = "NAME=VALUE",
      description = "Pass another long option to sbatch, such as qos=high.")
  List<String> sbatch = new ArrayList<>();

  @Option(
      names = "--max-jobs",
      order = 11,
      paramLabel = "N",
      description = "The most jobs to have queued or running at once. Default: no limit.")
  @Nullable String maxJobs;

  @Option(
      names = "--wait",
      order = 12,
      paramLabel = "TIME",
      description = "Give up on a job that has not started after this long. Default: 1h.")
  @Nullable String wait;

  @Option(
      names = "--links",
      order = 13,
      paramLabel = "NAME=VALUE",
      description =
          "Set a parameter of mpi.links, the scenario that measures the links, such as"
              + " launcher=srun.")
  List<String> links = new ArrayList<>();

  @Option(
      names = "--no-links",
      order = 14,
      description = "Do not measure the links between the nodes.")
  boolean noLinks;

  @Option(
      names = "--dry-run",
      order = 15,
      description = "Print the job scripts, and submit nothing.")
  boolean dryRun;

  /** Empty if none are given. */
  List<String> nodes() {
    return Objects.requireNonNullElse(
        RunOptions.parse("--nodes", nodes, HostList::expand), List.of());
  }

  /**
   * What is given replaces what was. The links are launched as the nodes' own MPI scenarios are.
   */
  FleetPlan.Settings over(FleetPlan.Settings was, FleetPlan.Workload work) {
    if (work.hunt() != null && (limits != null || margin != null || tails || !links.isEmpty())) {
      throw new BadInputException(
          "--limits, --margin, --tails and --links are for 'fleet run'; a hunt's limit is --below");
    }
    return new FleetPlan.Settings(
        sbatchOver(was.sbatch()),
        Objects.requireNonNullElse(
            RunOptions.parse("--max-jobs", maxJobs, text -> (int) Numbers.whole(text, 1, 100_000)),
            was.atOnce()),
        Objects.requireNonNullElse(
            RunOptions.parse("--wait", wait, text -> Durations.parse(text, "1s", "365d").toNanos()),
            was.waitNs()),
        noLinks || (was.links() == null && links.isEmpty())
            ? null
            : linksOver(Objects.requireNonNullElse(was.links(), Map.of()), work),
        margin == null ? was.margin() : VerdictOptions.share("--margin", margin),
        tails || was.tails(),
        limits == null ? was.limits() : LimitsFile.read(limits, new RunSet(List.of(), List.of())));
  }

  private Map<String, String> sbatchOver(Map<String, String> was) {
    Map<String, String> options = new LinkedHashMap<>(was);
    BiConsumer<String, @Nullable String> pass =
        (name, value) -> {
          if (value != null && !value.matches(PLAIN)) {
            throw new BadInputException(
                "--"
                    + name
                    + " "
                    + BadInputException.quote(value)
                    + " is empty, or has a space or a sign that Slurm's names do not");
          }
          options.compute(name, (key, old) -> value == null ? old : value);
        };
    for (String typed : sbatch) {
      String[] pair = typed.replaceFirst("^--", "").split("=", 2);
      if (!pair[0].matches("[a-z][a-z-]+")) {
        throw new BadInputException(
            "--sbatch "
                + BadInputException.quote(typed)
                + " is not a long option of sbatch, like qos=high");
      }
      if (!pair[0].equals("no-requeue")
          && RESERVED.stream().anyMatch(name -> name.startsWith(pair[0]))) {
        throw new BadInputException(
            "--sbatch " + pair[0] + " cannot be given, since fleet would lose track of its jobs");
      }
      options.put(pair[0], "");
      pass.accept(pair[0], pair.length == 1 ? null : pair[1]);
    }
    pass.accept("partition", partition);
    pass.accept("account", account);
    pass.accept("reservation", reservation);
    pass.accept("gres", gres);
    pass.accept("time", RunOptions.parse("--time", time, FleetOptions::slurmTime));
    return options;
  }

  private Map<String, String> linksOver(Map<String, String> was, FleetPlan.Workload work) {
    Map<String, String> axes = new TreeMap<>();
    work.options().stream()
        .filter(option -> work.hunt() == null && option.startsWith("--param="))
        .map(option -> RunOptions.split("-p", option.substring("--param=".length()), "mpi=mpich"))
        .filter(param -> LAUNCH_AXES.contains(param.getKey()))
        .forEach(
            param ->
                axes.putIfAbsent(
                    param.getKey(), param.getValue().replaceFirst("(?<!\\\\),.*", "")));
    axes.putAll(was);
    Spec spec = ScenarioCatalog.load().get(LinkResults.SCENARIO).spec();
    for (String typed : links) {
      Map.Entry<String, String> pair = RunOptions.split("--links", typed, "launcher=srun");
      Axis<?> axis =
          spec.axis(pair.getKey())
              .filter(each -> !each.equals(MpiLaunchConfig.HOSTS))
              .orElseThrow(
                  () ->
                      BadInputException.unknown(
                          "axis of --links",
                          pair.getKey(),
                          spec.axes().stream()
                              .map(Axis::name)
                              .filter(name -> !name.equals(MpiLaunchConfig.HOSTS.name()))
                              .toList()));
      axes.put(
          axis.name(),
          axis.canonical(List.of(pair.getValue().replace("\\,", ","))).get(0).replace(",", "\\,"));
    }
    return axes;
  }

  /** Slurm counts in whole minutes, and so does a bare number. */
  private static String slurmTime(String text) {
    return text.matches(SLURM_TIME)
        ? text
        : Long.toString(
            Durations.parse(text, "1s", "365d").plusMinutes(1).minusNanos(1).toMinutes());
  }
}
