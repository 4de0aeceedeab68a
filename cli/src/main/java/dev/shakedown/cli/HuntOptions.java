package dev.shakedown.cli;

import static java.util.Objects.requireNonNull;

import dev.shakedown.cli.options.RunOptions;
import dev.shakedown.cli.suite.DisruptiveGuard;
import dev.shakedown.cli.suite.Overrides;
import dev.shakedown.cli.suite.Planner;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.mpi.HeapCheck;
import dev.shakedown.harness.ports.Network;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.results.model.AxisKind;
import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.model.SuccessCriteria;
import dev.shakedown.results.stats.RequiredTrials;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import dev.shakedown.results.text.Numbers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that only a hunt has, and the plan that they make. */
final class HuntOptions {
  private static final int DEFAULT_TRIALS = 100;
  private static final int MAX_CONCURRENCY = 100_000;
  private static final int MAX_PATTERNS = 64;
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);
  private static final String NAME = "[A-Za-z]\\w*";

  @Option(
      names = "--concurrency",
      order = 11,
      paramLabel = "N1,N2",
      description = "The number of trials that run at once. Each value is a point. Default: 1.")
  List<String> concurrency = new ArrayList<>();

  @Option(
      names = "--below",
      order = 12,
      paramLabel = "RATE",
      description =
          "Pass only if the trials show a failure rate below this, such as 1/200. Without --trials,"
              + " it runs as many as that takes.")
  @Nullable String below;

  @Option(
      names = "--env",
      order = 13,
      paramLabel = "NAME=VALUE",
      description = "Set an environment variable for the command.")
  List<String> variables = new ArrayList<>();

  @Option(
      names = "--fail-on",
      order = 14,
      paramLabel = "PATTERN",
      description = "Fail a trial whose output matches this pattern, as for grep -E.")
  List<String> failOn = new ArrayList<>();

  @Option(
      names = "--expect",
      order = 15,
      paramLabel = "PATTERN",
      description = "Fail a trial unless its output matches this pattern.")
  List<String> expect = new ArrayList<>();

  @Option(
      names = "--ok-exit",
      order = 16,
      paramLabel = "N1,N2",
      description = "The exit statuses that count as success. Default: 0.")
  List<String> okExits = new ArrayList<>();

  @Option(
      names = {"--stop-at-first", "--fail-fast"},
      order = 17,
      description = "Stop at the first failure.")
  boolean stopAtFirst;

  @Option(
      names = "--hold",
      order = 18,
      description = "Stop at the first hang, and keep it alive for a debugger until Ctrl-C.")
  boolean hold;

  @Option(
      names = "--no-preload",
      order = 19,
      description = "Do not preload the library that records each crash and its stack.")
  boolean noPreload;

  @Option(
      names = "--children-may-crash",
      order = 20,
      description = "Do not fail a trial when a child process of the command crashes.")
  boolean childrenMayCrash;

  @Option(
      names = "--first-trial",
      order = 21,
      paramLabel = "N",
      description =
          "Count SHAKEDOWN_TRIAL from N, to continue where another hunt ended. Default: 1.")
  @Nullable String firstTrial;

  boolean isEmpty() {
    return below == null
        && firstTrial == null
        && !stopAtFirst
        && !hold
        && !noPreload
        && !childrenMayCrash
        && Stream.of(concurrency, variables, failOn, expect, okExits).allMatch(List::isEmpty);
  }

  Plan plan(List<String> command, HeapCheck check, RunOptions options, Consumer<String> messages) {
    if (command.isEmpty()) {
      throw new BadInputException(
          "give the command to hunt after --, like: shakedown hunt --trials 200 -- ./job.sh");
    }
    HuntSpec hunt = huntOf(command, check);
    if (options.portRange != null && hunt.uses(Point.PORT_RANGE)) {
      throw new BadInputException(
          "--port-range fills no {port_range}; give your own axis another name");
    }
    Overrides overrides = options.overrides();
    Map<String, List<String>> axes = axes(hunt, overrides.params());
    Double bound = RunOptions.parse("--below", below, Numbers::fraction);
    int most =
        requireNonNull(axes.get(HuntSpec.CONCURRENCY)).stream()
            .mapToInt(Integer::parseInt)
            .max()
            .orElseThrow();
    int usual =
        bound == null ? Math.max(DEFAULT_TRIALS, most) : stateCost(bound, overrides, messages);
    int trials = Objects.requireNonNullElse(overrides.trials(), usual);
    long stall = Objects.requireNonNullElse(overrides.stall(), Deadlines.NEVER).toNanos();
    long timeout = Objects.requireNonNullElse(overrides.timeout(), DEFAULT_TIMEOUT).toNanos();
    List<Point> points =
        Planner.combinations(axes).stream()
            .map(
                params ->
                    hunt.uses(Point.PORT_RANGE)
                        ? params
                        : DisruptiveGuard.fallBackToHostNetwork(params, options.disruptive))
            .distinct()
            .map(
                params ->
                    new Point(
                        HuntSpec.SCENARIO,
                        params.canonical(),
                        trials,
                        true,
                        skipReason(hunt, params),
                        stall,
                        timeout))
            .toList();

    long sideBySide =
        (long) trials * points.size() / requireNonNull(axes.get(HuntSpec.CONCURRENCY)).size();
    if (overrides.duration() == null && sideBySide < most) {
      messages.accept("with so few trials, only " + sideBySide + " will run at once, not " + most);
    }
    List<Limit> limits =
        bound == null
            ? List.of()
            : List.of(new Limit(HuntSpec.SCENARIO, Map.of(), Limit.FAILURE_RATE, null, bound));
    return new Plan(
        null,
        overrides.duration() == null ? null : overrides.duration().toNanos(),
        List.of(info(command, axes.keySet())),
        points,
        limits,
        hunt);
  }

  private static ScenarioInfo info(List<String> command, Set<String> axes) {
    Map<String, AxisKind> kinds = new LinkedHashMap<>();
    axes.forEach(
        axis ->
            kinds.put(axis, axis.equals(HuntSpec.CONCURRENCY) ? AxisKind.COUNT : AxisKind.TEXT));
    return new ScenarioInfo(
        HuntSpec.SCENARIO,
        "Repeats " + Formats.shellLine(command),
        null,
        kinds,
        List.of(),
        List.of(HuntSpec.DURATION),
        true,
        null);
  }

  private static @Nullable String skipReason(HuntSpec hunt, Params params) {
    return hunt.uses(Point.PORT_RANGE)
        ? null
        : new Network(Network.portsAt(params), Network.Reuse.HOST).skipReason().orElse(null);
  }

  private HuntSpec huntOf(List<String> command, HeapCheck check) {
    Map<String, String> given = variables();
    given.putAll(
        check.variables(
            given.getOrDefault("LD_PRELOAD", System.getenv().getOrDefault("LD_PRELOAD", ""))));
    return new HuntSpec(
        Stream.concat(check.prefix().stream(), command.stream()).toList(),
        given,
        Path.of("").toAbsolutePath().toString(),
        criteria(),
        stopAtFirst,
        hold,
        !noPreload,
        childrenMayCrash,
        Objects.requireNonNullElse(
                RunOptions.parse(
                    "--first-trial",
                    firstTrial,
                    text -> (int) Numbers.whole(text, 1, Integer.MAX_VALUE)),
                1)
            - 1);
  }

  /** Returns how many trials the claim takes. */
  private int stateCost(double bound, Overrides overrides, Consumer<String> messages) {
    long needed = RequiredTrials.trialsFor(bound, 0).orElse(Long.MAX_VALUE);
    if (needed > Overrides.MAX_TRIALS) {
      throw new BadInputException(
          "--below "
              + below
              + " would take more than "
              + Formats.count(Overrides.MAX_TRIALS, "trial")
              + "; claim a higher rate");
    }
    boolean tooFew = overrides.trials() != null && overrides.trials() < needed;
    messages.accept(
        "to show a failure rate below "
            + below
            + " takes "
            + needed
            + " trials without a failure"
            + (tooFew ? ", so " + overrides.trials() + " cannot pass" : ""));
    return (int) needed;
  }

  private Map<String, List<String>> axes(HuntSpec hunt, Map<String, List<String>> params) {
    Map<String, List<String>> axes = new LinkedHashMap<>();
    params.forEach(
        (name, values) -> {
          if (!name.matches(NAME)) {
            throw new BadInputException(
                "-p "
                    + BadInputException.quote(name)
                    + ": a name is a letter, then letters, digits and underscores");
          }
          if (!hunt.uses(name) && name.equals(Point.PORT_RANGE)) {
            axes.put(name, Network.RANGE.canonical(values));
            return;
          }
          if (!hunt.uses(name) && !name.equals(HuntSpec.CONCURRENCY)) {
            throw new BadInputException(
                "-p "
                    + name
                    + " would change nothing; write {"
                    + name
                    + "} in the command or in an --env value");
          }
          axes.put(name, values.stream().distinct().toList());
        });
    List<String> typed =
        Stream.concat(
                concurrency.stream(),
                Objects.requireNonNullElse(axes.remove(HuntSpec.CONCURRENCY), List.<String>of())
                    .stream())
            .toList();
    axes.put(
        HuntSpec.CONCURRENCY,
        numbers("--concurrency", typed.isEmpty() ? List.of("1") : typed, 1, MAX_CONCURRENCY)
            .stream()
            .map(String::valueOf)
            .toList());
    return axes;
  }

  private Map<String, String> variables() {
    Map<String, String> parsed = new LinkedHashMap<>();
    for (String variable : variables) {
      Map.Entry<String, String> pair = RunOptions.split("--env", variable, "OMPI_MCA_btl=tcp");
      if (!pair.getKey().matches("[A-Za-z_]\\w*")
          || Set.of("TMPDIR", "SHAKEDOWN_TRIAL", "SHAKEDOWN_SEED").contains(pair.getKey())) {
        throw new BadInputException(
            "--env "
                + BadInputException.quote(pair.getKey())
                + " is not a variable that can be set; Shakedown itself sets TMPDIR,"
                + " SHAKEDOWN_TRIAL and SHAKEDOWN_SEED");
      }
      parsed.put(pair.getKey(), pair.getValue());
    }
    return parsed;
  }

  private SuccessCriteria criteria() {
    if (failOn.size() + expect.size() > MAX_PATTERNS) {
      throw new BadInputException(
          "at most " + MAX_PATTERNS + " patterns are allowed; join some with |");
    }
    return new SuccessCriteria(
        okExits.isEmpty() ? List.of(0) : numbers("--ok-exit", okExits, 0, 255), failOn, expect);
  }

  private static List<Integer> numbers(String option, List<String> typed, int least, int most) {
    return typed.stream()
        .flatMap(list -> Stream.of(RunOptions.numberList(option, list).split(",", -1)))
        .map(
            text ->
                requireNonNull(
                    RunOptions.parse(option, text, each -> (int) Numbers.whole(each, least, most))))
        .distinct()
        .toList();
  }
}
