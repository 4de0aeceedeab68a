package dev.shakedown.cli;

import static java.util.Objects.requireNonNull;

import dev.shakedown.cli.fleet.FleetPlan;
import dev.shakedown.cli.options.RunOptions;
import dev.shakedown.cli.suite.Suites;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.TextFile;
import java.io.File;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** The {@code run} or {@code hunt} of a fleet, read and checked here before any node sees it. */
final class NodeCommand {
  /** The fleet gives each node its own, or keeps them to itself. */
  private static final Set<String> NOT_PASSED = Set.of("--out", "--resume", "--seed", "--json");

  private static final Set<String> SHARED_OUT = Set.of("--trials", "--below", "--first-trial");

  private final CommandLine line;
  private final ParseResult parsed;

  /** Any of the fleet's options among the words are added to those that it has. */
  NodeCommand(List<String> words, FleetOptions fleet) {
    boolean hunt = words.get(0).equals("hunt");
    if (!hunt && !words.get(0).equals("run")) {
      throw new BadInputException(
          "a fleet can 'run' or 'hunt', not "
              + BadInputException.quote(words.get(0))
              + "; write it like: shakedown fleet --nodes 'gpu[01-64]' run acceptance");
    }
    line =
        new CommandLine(hunt ? new HuntCommand() : new RunCommand())
            .addMixin("fleet", fleet)
            .setStopAtPositional(hunt)
            .setExpandAtFiles(false);
    line.getCommandSpec().name("shakedown fleet " + words.get(0));
    parsed = line.parseArgs(words.subList(1, words.size()).toArray(String[]::new));
  }

  RunOptions options() {
    return line.getCommand() instanceof HuntCommand hunt
        ? hunt.options
        : line.<RunCommand>getCommand().options;
  }

  boolean has(String option) {
    return parsed.hasMatchedOption(option);
  }

  String usage() {
    Shakedown.layOutHelp(line);
    return line.getUsageMessage();
  }

  /** The plan of a run is only checked, since each node makes its own from its GPUs and its MPI. */
  FleetPlan.Workload work(Consumer<String> messages) {
    for (String option : List.of("--hosts", "--hostfile", "--hold", "--first-trial")) {
      if (has(option)) {
        throw new BadInputException(
            option
                + " is not for a fleet, in which each node has a job of its own; use it without"
                + " 'fleet'");
      }
    }
    Map<String, String> labels = options().labels();
    if (line.getCommand() instanceof HuntCommand hunt) {
      return new FleetPlan.Workload(
          passed(SHARED_OUT), hunt.command, labels, null, anywhere(hunt.plan(messages)));
    }
    RunCommand run = line.getCommand();
    String suite = run.plan().suite();
    boolean isFile =
        suite != null
            && !run.names.isEmpty()
            && !Suites.BUILT_IN.contains(run.names.get(0).strip().toLowerCase(Locale.ROOT));
    if (isFile && !new File(run.names.get(0)).isFile()) {
      throw new BadInputException(
          run.names.get(0)
              + " can be read only once, and the nodes need a copy; save the suite as a file");
    }
    return new FleetPlan.Workload(
        passed(Set.of()),
        run.names,
        labels,
        isFile ? TextFile.read(Path.of(run.names.get(0)), Suites.MAX_FILE_SIZE) : null,
        null);
  }

  private List<String> passed(Set<String> alsoKept) {
    List<OptionSpec> fleets = requireNonNull(line.getCommandSpec().mixins().get("fleet")).options();
    return parsed.matchedOptions().stream()
        .distinct()
        .filter(
            option ->
                !fleets.contains(option)
                    && !NOT_PASSED.contains(option.longestName())
                    && !alsoKept.contains(option.longestName()))
        .sorted(Comparator.comparing(OptionSpec::longestName))
        .flatMap(
            option ->
                option.typeInfo().isBoolean()
                    ? Stream.of(option.longestName())
                        .filter(name -> Boolean.TRUE.equals(option.getValue()))
                    : option.originalStringValues().stream()
                        .map(value -> option.longestName() + "=" + value))
        .toList();
  }

  /** What cannot run on this host may well run on the nodes. */
  private static Plan anywhere(Plan plan) {
    return new Plan(
        plan.suite(),
        plan.durationNs(),
        plan.scenarios(),
        plan.points().stream()
            .map(
                point ->
                    new Point(
                        point.scenario(),
                        point.params(),
                        point.trials(),
                        true,
                        null,
                        point.stallNs(),
                        point.timeoutNs()))
            .toList(),
        plan.limits(),
        plan.hunt());
  }
}
