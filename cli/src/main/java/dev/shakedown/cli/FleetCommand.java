package dev.shakedown.cli;

import dev.shakedown.cli.exit.ExitStatus;
import dev.shakedown.cli.exit.SignalTrap;
import dev.shakedown.cli.fleet.Fleet;
import dev.shakedown.cli.fleet.FleetConditions;
import dev.shakedown.cli.fleet.FleetPlan;
import dev.shakedown.cli.options.AllowOption;
import dev.shakedown.cli.options.OutputOptions;
import dev.shakedown.cli.options.Version;
import dev.shakedown.cli.run.RunReporter;
import dev.shakedown.results.accept.Acceptance;
import dev.shakedown.results.folder.Conditions;
import dev.shakedown.results.folder.FleetFolder;
import dev.shakedown.results.folder.FolderNames;
import dev.shakedown.results.folder.RunLock;
import dev.shakedown.results.folder.RunWriter;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.secret.SecretFields;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "fleet",
    description = {
      "Run a suite or a hunt on many nodes, through Slurm.",
      "Each node gets an exclusive job. 'fleet run' then measures the links between the nodes, and"
          + " judges the nodes as 'accept' does. 'fleet hunt' divides its --trials among the nodes."
          + " The options below may stand before or after 'run' or 'hunt'."
    },
    customSynopsis = {
      "shakedown fleet --nodes LIST [OPTIONS] run [ARGUMENTS OF run]",
      "       shakedown fleet --nodes LIST [OPTIONS] hunt [ARGUMENTS OF hunt]",
      "       shakedown fleet --resume DIR [OPTIONS]"
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  # Test 64 nodes that have eight GPUs each.",
      "  shakedown fleet --nodes 'gpu[01-64]' --gres gpu:8 --time 1h run acceptance",
      "  # Divide 30,000 trials of a job among them.",
      "  shakedown fleet --nodes 'gpu[01-64]' hunt --trials 30000 -- ./job.sh",
      "  # Finish a fleet that was interrupted.",
      "  shakedown fleet --resume fleets/20270101-120000-run"
    })
final class FleetCommand implements Callable<Integer> {
  private static final int HANG_UP = 129;

  @Parameters(hidden = true)
  List<String> words = new ArrayList<>();

  @Option(
      names = "--out",
      order = 20,
      paramLabel = "DIR",
      description = "The fleet's folder, which all nodes must see. Default: a new one in fleets/.")
  @Nullable Path out;

  @Option(
      names = "--resume",
      order = 21,
      paramLabel = "DIR",
      description =
          "Finish the fleet in this folder: follow its jobs, and submit only those that are"
              + " missing.")
  @Nullable Path resume;

  @Mixin private FleetOptions options;
  @Mixin private AllowOption allow;
  @Mixin private OutputOptions output;

  @Override
  public Integer call() throws IOException {
    passAllowedKindsToTheNodes();
    NodeCommand command = words.isEmpty() ? null : new NodeCommand(words, options);
    if (command != null) {
      if (command.has("--help")) {
        output.result(List.of(), command::usage);
        return ExitStatus.PASS;
      }
      output.json |= command.has("--json");
    }
    Path place = place(command);
    FleetPlan fleetPlan =
        SecretFields.hidden(
            resume == null ? newOrder(command) : resumed(new FleetFolder(resume), command),
            FleetPlan.class);
    String kind = fleetPlan.work().hunt() == null ? "run" : "hunt";
    if (options.dryRun) {
      Map<String, String> scripts =
          new Fleet(
                  fleetPlan,
                  folderAt(
                      place != null
                          ? place
                          : Path.of("fleets", FolderNames.name(Instant.now(), kind))))
              .scripts();
      output.result(
          Map.of("emulated", false, "scripts", scripts), () -> String.join("\n", scripts.values()));
      return ExitStatus.PASS;
    }
    if (resume != null) {
      FleetConditions.checkResumed(fleetPlan, folderAt(resume));
    }
    Conditions conditions = resume == null ? FleetConditions.ofNew(fleetPlan) : null;
    Fleet.check(resume == null ? fleetPlan.nodes() : List.of());
    FleetFolder folder =
        folderAt(place != null ? place : FolderNames.fresh(Path.of("fleets"), Instant.now(), kind));
    RunWriter.makeFolder(folder.jobs());
    RunLock lock = RunLock.take(folder.jobs());
    try (lock) {
      if (conditions != null) {
        conditions.save(folder.jobs());
      }
      return sit(fleetPlan, folder);
    }
  }

  private void passAllowedKindsToTheNodes() {
    for (String kind : allow.kinds()) {
      if (words.isEmpty() || !words.get(0).equals("run")) {
        throw new BadInputException(
            "--allow goes with 'fleet run'; to judge a finished fleet again, type: shakedown accept"
                + " FLEET --allow "
                + kind);
      }
      words.add(1, "--allow=" + kind);
    }
  }

  private int sit(FleetPlan fleetPlan, FleetFolder folder) throws IOException {
    String again =
        Formats.shellLine(List.of("shakedown", "fleet", "--resume", folder.path().toString()));
    SignalTrap signals = SignalTrap.trap();
    Fleet fleet = new Fleet(fleetPlan, folder);
    fleet.save();
    output.warn("if this command is lost, its jobs go on; pick them up with: " + again);
    Consumer<String> progress = text -> output.err().println(Formats.line(text));
    boolean answered = fleet.run(signals.interruption(), progress);
    OptionalInt signalled = signals.exitStatus();
    if (signalled.orElse(0) == HANG_UP || (!answered && signalled.isEmpty())) {
      output.warn("the jobs go on; to finish: " + again);
      return signalled.orElse(ExitStatus.INCONCLUSIVE);
    }
    if (signalled.isPresent()) {
      fleet.cancel(output::warn);
    }
    Optional<String> refusal = fleet.refusal();
    if (refusal.isPresent()) {
      if (resume == null) {
        Files.delete(folder.planFile()); // so that the corrected command can have the folder
      }
      throw new BadInputException(refusal.get());
    }
    if (signalled.isPresent() || fleet.isUnfinished()) {
      output.warn("to try again what is missing: " + again);
    }
    int status;
    if (fleetPlan.work().hunt() == null) {
      Acceptance acceptance = fleet.accept();
      status =
          VerdictOptions.conclude(
              "fleet", acceptance, acceptance.brief("fleet"), folder.path(), output);
    } else {
      status = RunReporter.of(fleet.merge(), output, false);
    }
    return signalled.orElse(status);
  }

  /** The folder that was named, before the node's command or in it. */
  private @Nullable Path place(@Nullable NodeCommand command) {
    List<Path> named =
        Stream.of(
                out,
                resume,
                command == null ? null : command.options().out,
                command == null ? null : command.options().resume)
            .filter(Objects::nonNull)
            .toList();
    if (named.size() > 1) {
      throw new BadInputException("give --out or --resume, and only once");
    }
    if (named.contains(Path.of(""))) {
      throw new BadInputException("the folder's name is empty; is a shell variable unset?");
    }
    resume = resume == null && command != null ? command.options().resume : resume;
    for (Path folder : resume == null ? named : List.<Path>of()) {
      if (FleetFolder.isFleet(folder) && !new FleetFolder(folder).submittedNothing()) {
        throw new BadInputException(
            folder
                + " already holds a fleet; choose another --out, or finish that one with --resume");
      }
      RunWriter.refuseIfTaken(folder);
      if (Objects.requireNonNullElse(new FleetFolder(folder).runs().toFile().list(), new String[0])
              .length
          > 0) {
        throw new BadInputException(
            folder
                + " already holds nodes/, which would be taken for this fleet's runs; choose"
                + " another --out");
      }
    }
    return named.isEmpty() ? null : named.get(0);
  }

  private FleetPlan newOrder(@Nullable NodeCommand command) {
    List<String> nodes = options.nodes();
    if (command == null || nodes.isEmpty()) {
      throw new BadInputException(
          "give the nodes and what to run, like: shakedown fleet --nodes 'gpu[01-64]' run"
              + " acceptance");
    }
    FleetPlan.Workload work = command.work(output::warn);
    Plan hunt = work.hunt();
    if (hunt != null && hunt.durationNs() == null && hunt.points().get(0).trials() < nodes.size()) {
      throw new BadInputException(
          Formats.count(hunt.points().get(0).trials(), "trial")
              + " cannot be shared among "
              + Formats.count(nodes.size(), "node")
              + "; --trials counts for the whole fleet");
    }
    return new FleetPlan(
        FleetPlan.FORMAT,
        Version.NUMBER,
        UUID.randomUUID().toString().replace("-", "").substring(0, 12),
        Instant.now().truncatedTo(ChronoUnit.MILLIS).toString(),
        output.typedWithSecrets(),
        Path.of("").toAbsolutePath().toString(),
        nodes,
        command.options().seedOrRandom(),
        work,
        options.over(FleetPlan.Settings.USUAL, work));
  }

  /** A script may repeat its whole command with --resume for --out, but not change the work. */
  private FleetPlan resumed(FleetFolder folder, @Nullable NodeCommand command) {
    FleetPlan fleetPlan = SecretFields.hidden(FleetPlan.read(folder), FleetPlan.class);
    boolean sameWork =
        command == null
            || (FleetConditions.isRepeatOf(fleetPlan.work(), command.work(message -> {}))
                && Objects.requireNonNullElse(command.options().seed(), fleetPlan.seed())
                    == fleetPlan.seed());
    if (!sameWork
        || (options.nodes != null
            && !Set.copyOf(options.nodes()).equals(Set.copyOf(fleetPlan.nodes())))) {
      throw new BadInputException(
          "--resume finishes the fleet as it was planned, and these nodes or this command differ;"
              + " leave them out");
    }
    if (command == null
        && fleetPlan.work().options().contains(RunHeader.DISRUPTIVE)
        && !options.dryRun) {
      throw new BadInputException(
          "this fleet has points that can wedge a GPU or take a host's ports; to resume it, repeat"
              + " its whole command, with --resume for --out");
    }
    return fleetPlan.on(options.over(fleetPlan.terms(), fleetPlan.work()));
  }

  private static FleetFolder folderAt(Path path) {
    return new FleetFolder(path.toAbsolutePath().normalize());
  }
}
