package dev.shakedown.cli.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shakedown.bench.MpiLinks;
import dev.shakedown.harness.mpi.HostList;
import dev.shakedown.results.accept.LinkResults;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.folder.FleetFolder;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.TrialId;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.text.BadInputException;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One job's worth of a fleet's work.
 *
 * @param name a node's, or else one that no host can have
 * @param command {@code run} or {@code hunt}
 * @param arguments of a fresh start, without the folder
 */
record FleetTask(
    String name, List<String> nodes, Path run, String command, List<String> arguments) {
  /** Each node's trials are numbered and seeded as they would be in one hunt on one host. */
  static List<FleetTask> ofNodes(FleetPlan fleetPlan, FleetFolder folder) {
    FleetPlan.Workload work = fleetPlan.work();
    Plan hunt = work.hunt();
    List<FleetTask> tasks = new ArrayList<>();
    int before = 0;
    for (String node : fleetPlan.nodes()) {
      List<String> arguments = new ArrayList<>(work.options());
      arguments.add("--seed=" + TrialId.seedOf(fleetPlan.seed(), before + 1));
      if (hunt != null) {
        arguments.add("--first-trial=" + (before + 1));
        int left = fleetPlan.nodes().size() - tasks.size();
        boolean counted = hunt.durationNs() == null;
        int share =
            ((counted ? hunt.points().get(0).trials() : Integer.MAX_VALUE - 1) - before) / left;
        arguments.addAll(counted ? List.of("--trials=" + share) : List.of());
        before += share;
      }
      arguments.add("--");
      arguments.addAll(
          work.suiteText() == null
              ? work.operands()
              : List.of(suiteOf(fleetPlan, folder).toString()));
      tasks.add(
          new FleetTask(
              node, List.of(node), folder.runOf(node), hunt == null ? "run" : "hunt", arguments));
    }
    return tasks;
  }

  /**
   * In groups of about one size, each named after its nodes, so that other nodes get another run.
   */
  static List<FleetTask> ofLinks(FleetPlan fleetPlan, FleetFolder folder, List<String> nodes) {
    Map<String, String> axes = fleetPlan.terms().links();
    if (axes == null || fleetPlan.work().hunt() != null || nodes.size() < 2) {
      return List.of();
    }
    int groups = (nodes.size() - 1) / MpiLinks.MAX_HOSTS + 1;
    List<FleetTask> tasks = new ArrayList<>();
    for (int i = 0; i < groups; i++) {
      List<String> group =
          nodes.subList(i * nodes.size() / groups, (i + 1) * nodes.size() / groups);
      List<String> arguments =
          new ArrayList<>(
              List.of(LinkResults.SCENARIO, "--hosts=" + HostList.compress(group, ",")));
      new TreeMap<>(axes).forEach((axis, value) -> arguments.add("--param=" + axis + "=" + value));
      String key =
          UUID.nameUUIDFromBytes(arguments.toString().getBytes(UTF_8)).toString().substring(0, 8);
      arguments.add("--seed=" + fleetPlan.seed());
      fleetPlan
          .work()
          .labels()
          .forEach((name, value) -> arguments.add("--label=" + name + "=" + value));
      tasks.add(
          new FleetTask("links+" + key, group, folder.links().resolve(key), "run", arguments));
    }
    return tasks;
  }

  static RunSet shelfOf(List<FleetTask> tasks) {
    return RunSet.read(
        tasks.stream()
            .filter(
                task ->
                    task.summary()
                        .filter(run -> run.trials() > 0 || run.state() == RunState.COMPLETE)
                        .isPresent())
            .map(FleetTask::run)
            .toList(),
        false);
  }

  static Path suiteOf(FleetPlan fleetPlan, FleetFolder folder) {
    return folder
        .path()
        .resolve("suite")
        .resolve(new File(fleetPlan.work().operands().get(0)).getName());
  }

  String title() {
    return nodes.size() == 1 ? name : "the links of " + hosts();
  }

  String hosts() {
    return HostList.compress(nodes, ",");
  }

  /** It lists the folder, which makes NFS forget that the file was once missing. */
  boolean hasRun() {
    String[] names = run.toFile().list();
    return names != null && List.of(names).contains(RunFolder.HEADER_FILE);
  }

  Optional<Summary> summary() {
    return read(Summary::of);
  }

  /** Of the host that ran it. This reads no trial. */
  Optional<String> hostName() {
    return read(folder -> folder.header().hostName());
  }

  /** Empty if it has no run, or a damaged one. */
  private <T> Optional<T> read(Function<RunFolder, T> part) {
    try {
      return hasRun() ? Optional.of(part.apply(RunFolder.open(run))) : Optional.empty();
    } catch (BadInputException damaged) {
      return Optional.empty();
    }
  }

  /** Whether its run needs no further job. */
  boolean isDone() {
    return summary().filter(summary -> summary.state() == RunState.COMPLETE).isPresent();
  }

  /**
   * Shakedown's arguments on the node. A run that was begun is finished, so no failure in it is
   * lost.
   */
  List<String> words() {
    return hasRun()
        ? Stream.concat(
                Stream.of(command, "--resume=" + run),
                arguments.stream()
                    .takeWhile(word -> !word.equals("--"))
                    .filter(RunHeader.DISRUPTIVE::equals))
            .toList()
        : Stream.concat(Stream.of(command, "--out=" + run), arguments.stream()).toList();
  }
}
