package dev.shakedown.cli.fleet;

import dev.shakedown.harness.mpi.HostList;
import dev.shakedown.harness.mpi.MpiLaunchConfig;
import dev.shakedown.results.accept.Acceptance;
import dev.shakedown.results.accept.LinkResults;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.folder.FleetFolder;
import dev.shakedown.results.folder.RunWriter;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.summary.Verdict;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a fleet's folder shows of the paths between its nodes. */
public record LinkRuns(FleetPlan order, FleetFolder folder) {
  /** For a later verdict, which asks Slurm nothing. */
  public Acceptance.FleetContext onRecord() {
    List<FleetTask> finished =
        FleetTask.ofNodes(order, folder).parallelStream().filter(FleetTask::isDone).toList();
    return judge(across(finished), task -> "they have not been measured to the end");
  }

  List<FleetTask> across(List<FleetTask> nodes) {
    return FleetTask.ofLinks(order, folder, nodes.stream().map(FleetTask::name).toList());
  }

  /** So that they are tried again, once the user has loaded an MPI. */
  static void forgetSkipped(List<FleetTask> tasks) throws IOException {
    for (FleetTask task : tasks) {
      if (task.summary()
          .filter(run -> run.state() == RunState.COMPLETE && run.trials() == 0)
          .isPresent()) {
        RunWriter.erase(task.run());
      }
    }
  }

  /** Of these tasks, and of any earlier run that failed: a second try excuses nothing. */
  Acceptance.FleetContext judge(List<FleetTask> tasks, Function<FleetTask, String> troubleOf) {
    List<Limit> limits = order.terms().limits().stream().filter(LinkRuns::concern).toList();
    Map<String, String> names = new HashMap<>();
    FleetTask.ofNodes(order, folder)
        .forEach(task -> task.hostName().ifPresent(host -> names.put(host, task.name())));
    Findings.Builder findings = new Findings.Builder();
    List<LinkResults> fabrics = new ArrayList<>();
    for (FleetTask task : tasks) {
      if (!task.isDone()) {
        findings.add(NotChecked.required(task.title(), troubleOf.apply(task)));
      }
      for (RunDigest run : FleetTask.shelfOf(List.of(task)).runs()) {
        fabrics.add(LinkResults.of(run, task.hosts(), limits, names));
      }
    }
    if (tasks.isEmpty() && !limits.isEmpty()) {
      findings.add(NotChecked.required(LinkResults.SCENARIO, "it has a limit, and did not run"));
    } else if (tasks.isEmpty() && order.nodes().size() > 1) {
      String why =
          order.terms().links() == null
              ? "the fleet was given --no-links"
              : "fewer than two nodes were ready for that";
      findings.add(NotChecked.optional("the links between the nodes", why));
    }
    RunSet.read(otherThan(tasks), false).runs().stream()
        .flatMap(
            run -> hostsOf(run).map(hosts -> LinkResults.of(run, hosts, limits, names)).stream())
        .filter(linkResults -> linkResults.verdict() == Verdict.FAIL)
        .forEach(fabrics::add);
    return new Acceptance.FleetContext(findings.build(), fabrics);
  }

  static boolean concern(Limit limit) {
    return limit.scenario().equals(LinkResults.SCENARIO);
  }

  private List<Path> otherThan(List<FleetTask> tasks) {
    return Stream.of(Objects.requireNonNullElse(folder.links().toFile().listFiles(), new File[0]))
        .map(File::toPath)
        .filter(run -> tasks.stream().map(FleetTask::run).noneMatch(run::equals))
        .toList();
  }

  private static Optional<String> hostsOf(RunDigest run) {
    return run.points().keySet().stream()
        .map(pointKey -> pointKey.params().get(MpiLaunchConfig.HOSTS.name()))
        .filter(Objects::nonNull)
        .findFirst()
        .map(hosts -> HostList.compress(HostList.expand(hosts), ","));
  }
}
