package dev.shakedown.cli.fleet;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.mpi.HostList;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.results.accept.Acceptance;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.fleet.HuntMerger;
import dev.shakedown.results.folder.AtomicFile;
import dev.shakedown.results.folder.FleetFolder;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import dev.shakedown.results.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One sitting of a fleet: the nodes' jobs, then the links' job, and what is known at the end. */
public final class Fleet {
  /** For a cancelled job to save its run. */
  private static final Duration GRACE = Duration.ofSeconds(20);

  private final FleetPlan fleetPlan;
  private final FleetFolder folder;
  private final List<FleetTask> nodes;
  private final Map<FleetTask, SubmittedJob.JobFailure> fates = new HashMap<>();
  private final List<NotChecked> unlinked = new ArrayList<>();
  private List<FleetTask> links = List.of();

  /** The folder's path is absolute. */
  public Fleet(FleetPlan fleetPlan, FleetFolder folder) {
    this.fleetPlan = fleetPlan;
    this.folder = folder;
    this.nodes = FleetTask.ofNodes(fleetPlan, folder);
  }

  /** Throws {@link BadInputException} unless Slurm answers, and knows these nodes. */
  public static void check(List<String> nodes) {
    Slurm.require();
    try {
      Set<String> known = Slurm.nodes().keySet();
      List<String> unknown = nodes.stream().filter(node -> !known.contains(node)).toList();
      if (!unknown.isEmpty()) {
        throw new BadInputException(
            "Slurm has no node "
                + BadInputException.quote(HostList.compress(unknown, ","))
                + "; it has "
                + BadInputException.quote(
                    HostList.compress(known.stream().sorted(Formats.NATURAL_ORDER).toList(), ",")));
      }
    } catch (Slurm.SlurmException e) {
      throw new BadInputException("Slurm does not answer: " + e.text(), e);
    }
  }

  /** Those that a sitting would submit if every node finished. */
  public Map<String, String> scripts() {
    Map<String, String> scripts = new LinkedHashMap<>();
    Stream.concat(nodes.stream(), FleetTask.ofLinks(fleetPlan, folder, fleetPlan.nodes()).stream())
        .filter(task -> !task.isDone())
        .forEach(task -> scripts.put(task.name(), new JobScript(fleetPlan, folder, task).text()));
    return scripts;
  }

  /** Puts on disk all that the nodes and a later sitting need. */
  public void save() throws IOException {
    Files.createDirectories(folder.runs());
    if (fleetPlan.work().suiteText() != null) {
      Path suite = FleetTask.suiteOf(fleetPlan, folder);
      Files.createDirectories(requireNonNull(suite.getParent()));
      AtomicFile.write(suite, fleetPlan.work().suiteText());
    }
    AtomicFile.write(folder.planFile(), Json.write(fleetPlan));
  }

  /** False if Slurm stopped answering. That, like an interruption, leaves the jobs as they are. */
  public boolean run(Cancellation cancellation, Consumer<String> messages) throws IOException {
    try {
      JobDispatcher dispatcher =
          new JobDispatcher(fleetPlan, folder, nodes, cancellation, messages);
      fates.putAll(dispatcher.run());
      if (dispatcher.caught()) {
        cancel(messages);
      }
      measureLinks(dispatcher.states(), cancellation, messages);
      return true;
    } catch (Slurm.SlurmException e) {
      messages.accept("Slurm does not answer: " + e.text());
      return false;
    }
  }

  /** Only jobs that have this fleet's id in their names, and each by its number. */
  public void cancel(Consumer<String> messages) {
    try {
      List<Long> live = liveJobs();
      Slurm.cancel(live);
      messages.accept("cancelled " + Formats.count(live.size(), "job"));
      for (long end = System.nanoTime() + GRACE.toNanos();
          !live.isEmpty() && System.nanoTime() < end;
          live = liveJobs()) {
        LockSupport.parkNanos(JobDispatcher.pause(Duration.ZERO).toNanos());
      }
    } catch (Slurm.SlurmException e) {
      messages.accept(
          "could not cancel the jobs whose names start with "
              + fleetPlan.jobPrefix()
              + ": "
              + e.text());
    }
  }

  /** Why no node has a run, if the command is to blame for that. */
  public Optional<String> refusal() {
    return nodes.stream()
        .filter(task -> fates.containsKey(task) && fates.get(task).blamesCommand())
        .findFirst()
        .filter(task -> fates.size() == nodes.size() && nodes.stream().noneMatch(FleetTask::hasRun))
        .map(task -> "no node could start; " + task.name() + ": " + troubleOf(task));
  }

  public Acceptance accept() throws IOException {
    Acceptance.FleetContext ofLinks = new LinkRuns(fleetPlan, folder).judge(links, this::troubleOf);
    Findings.Builder findings = new Findings.Builder();
    unlinked.forEach(findings::add);
    nodes.stream()
        .filter(task -> !task.isDone())
        .forEach(
            task -> findings.add(NotChecked.required("its run", troubleOf(task)).on(task.name())));
    setbacks()
        .forEach(
            (title, text) -> {
              Finding warning = Finding.warning(FindingKind.EARLIER_FAILURE, "", text);
              findings.add(
                  fleetPlan.nodes().contains(title) ? warning.on(title) : warning.at(title));
            });
    findings.addAll(ofLinks.findings());
    return Acceptance.of(
        FleetTask.shelfOf(nodes),
        new Acceptance.Settings(
            fleetPlan.terms().margin(),
            fleetPlan.terms().tails(),
            fleetPlan.terms().limits().stream().filter(limit -> !LinkRuns.concern(limit)).toList(),
            fleetPlan.nodes()),
        new Acceptance.FleetContext(findings.build(), ofLinks.links()),
        hosts -> HostList.compress(hosts, ","));
  }

  public RunFolder merge() throws IOException {
    RunHeader whole =
        new RunHeader(
            RunHeader.FORMAT,
            fleetPlan.version(),
            fleetPlan.command(),
            fleetPlan.seed(),
            fleetPlan.work().labels(),
            fleetPlan.started(),
            null,
            RunState.RUNNING,
            false,
            false,
            Map.of(RunHeader.HOST_NAME, HostList.compress(fleetPlan.nodes(), ",")),
            requireNonNull(fleetPlan.work().hunt()),
            List.of(),
            List.of());
    return HuntMerger.merge(
        folder,
        whole,
        fleetPlan.nodes(),
        nodes.stream()
            .filter(task -> !task.isDone())
            .collect(Collectors.toMap(FleetTask::name, this::troubleOf)),
        setbacks());
  }

  /** Whether a further sitting would have anything to do. */
  public boolean isUnfinished() {
    return !fates.isEmpty() || !unlinked.isEmpty();
  }

  /** Across the nodes that finished, and again without any that goes down meanwhile. */
  private void measureLinks(
      Map<String, Slurm.Node> lastSeen, Cancellation cancellation, Consumer<String> messages)
      throws IOException, Slurm.SlurmException {
    LinkRuns onDisk = new LinkRuns(fleetPlan, folder);
    List<FleetTask> up = nodes.stream().filter(FleetTask::isDone).toList();
    links = onDisk.across(up);
    if (!cancellation.happened()) {
      LinkRuns.forgetSkipped(links);
    }
    Map<String, Slurm.Node> states = lastSeen;
    boolean tried = false;
    while (!cancellation.happened() && !links.stream().allMatch(FleetTask::isDone)) {
      List<FleetTask> still = stillUp(up, states);
      if (tried && still.equals(up)) {
        return;
      }
      up = still;
      links = onDisk.across(up);
      JobDispatcher dispatcher =
          new JobDispatcher(fleetPlan, folder, links, cancellation, messages);
      fates.putAll(links.isEmpty() ? Map.of() : dispatcher.run());
      states = dispatcher.states();
      tried = true;
    }
  }

  /** Each of the others gets a finding. */
  private List<FleetTask> stillUp(List<FleetTask> tasks, Map<String, Slurm.Node> states) {
    List<FleetTask> up = new ArrayList<>();
    for (FleetTask task : tasks) {
      SubmittedJob.skipReason(task, states)
          .ifPresentOrElse(
              why ->
                  unlinked.add(
                      NotChecked.required(
                              "the network", "its links were not measured, since " + why)
                          .on(task.name())),
              () -> up.add(task));
    }
    return up;
  }

  /** By the title of each task that is done, what went wrong in an earlier sitting. */
  private Map<String, String> setbacks() throws IOException {
    Map<String, String> texts = new LinkedHashMap<>();
    for (FleetTask task : Stream.concat(nodes.stream(), links.stream()).toList()) {
      Path file = new JobScript(fleetPlan, folder, task).setbacks();
      if (Files.exists(file) && task.isDone()) {
        texts.put(
            task.title(),
            "it finished only when resumed: "
                + Formats.firstFew(Files.readAllLines(file), 3, "; "));
      }
    }
    return texts;
  }

  private String troubleOf(FleetTask task) {
    SubmittedJob.JobFailure failure = fates.get(task);
    return failure == null ? "the fleet was stopped before it finished" : failure.text();
  }

  private List<Long> liveJobs() throws Slurm.SlurmException {
    return Slurm.jobs(fleetPlan.jobPrefix()).values().stream()
        .filter(job -> !job.isOver())
        .map(Slurm.Job::id)
        .toList();
  }
}
