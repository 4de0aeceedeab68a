package dev.shakedown.cli;

import static java.util.Objects.requireNonNull;

import dev.shakedown.cli.fleet.FleetPlan;
import dev.shakedown.cli.fleet.LinkRuns;
import dev.shakedown.cli.options.OutputOptions;
import dev.shakedown.cli.options.RunOptions;
import dev.shakedown.cli.suite.LimitsFile;
import dev.shakedown.harness.mpi.HostList;
import dev.shakedown.results.accept.Acceptance;
import dev.shakedown.results.accept.LinkResults;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.folder.AtomicFile;
import dev.shakedown.results.folder.FleetFolder;
import dev.shakedown.results.text.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "accept",
    description = {
      "Judge the runs of many nodes, and name the nodes to retest.",
      "Each node is checked against your limits, and compared with identical nodes. Judging speed"
          + " needs limits, or five identical nodes."
    },
    customSynopsis = "shakedown accept RUNS... [OPTIONS]",
    footerHeading = "%nExamples:%n",
    footer = {
      "  # Make limits from nodes that are known to be good.",
      "  shakedown accept known-good/ --write-limits h100.toml",
      "  # Judge 64 new nodes by those limits.",
      "  shakedown accept runs/ --nodes 'gpu[01-64]' --limits h100.toml"
    })
final class AcceptCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "RUNS",
      arity = "1..*",
      description = "Run folders, folders of run folders, or a fleet's folder.")
  List<Path> runs = new ArrayList<>();

  @Option(
      names = "--limits",
      order = 2,
      paramLabel = "FILE",
      description = "Check each node against the [[limit]] tables in this TOML file.")
  @Nullable Path limits;

  @Option(
      names = "--nodes",
      order = 3,
      paramLabel = "LIST",
      description = "The nodes that must have a run, such as gpu[01-64].")
  @Nullable String nodes;

  @Option(
      names = "--write-limits",
      order = 4,
      paramLabel = "FILE",
      description =
          "Write a new limits file from the worst of these nodes' values, with the margin to"
              + " spare.")
  @Nullable Path newLimits;

  @Mixin private VerdictOptions options;
  @Mixin private OutputOptions output;

  @Override
  public Integer call() throws IOException {
    double margin = options.margin();
    List<String> expected =
        new ArrayList<>(
            Objects.requireNonNullElse(
                RunOptions.parse("--nodes", nodes, HostList::expand), List.of()));
    if (newLimits != null
        && (Files.exists(newLimits)
            || !Files.isWritable(requireNonNull(newLimits.toAbsolutePath().getParent())))) {
      throw new BadInputException(
          newLimits
              + " already exists, or its folder is missing or read-only; name a new file with"
              + " --write-limits");
    }
    RunSet runSet = options.read(runs, false);
    Findings.Builder findings = new Findings.Builder();
    List<LinkResults> fabrics = new ArrayList<>();
    for (FleetFolder fleet :
        runs.stream()
            .filter(FleetFolder::isFleet)
            .map(RunSet::real)
            .distinct()
            .map(FleetFolder::new)
            .toList()) {
      FleetPlan fleetPlan = FleetPlan.read(fleet);
      if (fleetPlan.work().hunt() == null) {
        expected.addAll(nodes == null ? fleetPlan.nodes() : List.of());
        Acceptance.FleetContext links = new LinkRuns(fleetPlan, fleet).onRecord();
        findings.addAll(links.findings());
        fabrics.addAll(links.links());
      }
    }
    Acceptance.Settings terms =
        new Acceptance.Settings(
            margin,
            options.tails,
            limits == null ? List.of() : LimitsFile.read(limits, runSet),
            expected);
    Acceptance acceptance =
        Acceptance.of(
            runSet,
            terms,
            new Acceptance.FleetContext(findings.build(), fabrics),
            hosts -> HostList.compress(hosts, ","));
    if (newLimits != null) {
      AtomicFile.write(newLimits, acceptance.asLimits());
      output.warn("wrote the limits to " + newLimits);
    }
    return options.conclude(acceptance, acceptance.brief(), output);
  }
}
