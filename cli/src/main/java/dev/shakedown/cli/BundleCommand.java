package dev.shakedown.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.shakedown.cli.exit.ExitStatus;
import dev.shakedown.cli.options.OutputOptions;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.ScenarioCatalog;
import dev.shakedown.harness.gpu.Gpus;
import dev.shakedown.harness.ports.Network;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.bundle.Bundle;
import dev.shakedown.results.bundle.ReproducerSpec;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "bundle",
    description = {
      "Pack a run's failures into an archive for a vendor.",
      "The archive holds a summary, the evidence and a script that reproduces the failure. Host"
          + " names, user names, home paths and secrets are redacted."
    },
    customSynopsis = "shakedown bundle RUN [OPTIONS]",
    footerHeading = "%nExamples:%n",
    footer = {
      "  # Pack a run.",
      "  shakedown bundle runs/20270114-020000-node17",
      "  # Add an input file, and redact a project's name.",
      "  shakedown bundle runs/hang --include input.nml --redact Project-X"
    })
final class BundleCommand implements Callable<Integer> {
  private static final int MAX_LISTED_OF_A_KIND = 20;

  @Parameters(paramLabel = "RUN", description = "A run folder.")
  Path folder = Path.of("");

  @Option(
      names = "--out",
      order = 1,
      paramLabel = "FILE",
      description = "The archive to write. Default: bundle.tar.gz in the run folder.")
  @Nullable Path out;

  @Option(
      names = "--include",
      order = 2,
      paramLabel = "FILE",
      description = "Add a file that the hunted command needs.")
  List<Path> included = new ArrayList<>();

  @Option(
      names = "--no-files",
      order = 3,
      description = "Leave out the hunted command's programs and scripts.")
  boolean noFiles;

  @Option(names = "--redact", order = 4, paramLabel = "WORD", description = "Redact this word too.")
  List<String> hidden = new ArrayList<>();

  @Mixin private OutputOptions output;

  @Override
  public Integer call() throws IOException {
    RunFolder run = RunFolder.open(folder);
    Path archive = out == null ? folder.resolve("bundle.tar.gz") : out;
    if (out != null && Files.exists(out)) {
      throw new BadInputException(out + " already exists; name a new file with --out");
    }
    if (!Files.isWritable(requireNonNull(archive.toAbsolutePath().getParent()))) {
      throw new BadInputException(
          "cannot write "
              + archive
              + ", whose folder is missing or read-only; choose another with --out");
    }
    Bundle bundle = new Bundle(run, point -> recipe(run.header().plan(), point));
    hidden.forEach(bundle::hide);
    for (Path file : included) {
      bundle.attach(file);
    }
    if (!noFiles) {
      bundle.attachPrograms();
    }
    Bundle.BundleSummary receipt = bundle.write(archive);
    output.result(receipt, () -> describe(receipt));
    return ExitStatus.PASS;
  }

  private static Optional<ReproducerSpec> recipe(Plan plan, Point point) {
    HuntSpec hunt = plan.hunt();
    if (hunt != null) {
      return Optional.of(
          new ReproducerSpec(
              hunt.commandAt(point),
              hunt.variablesAt(point),
              hunt.portRangeAt(point).map(range -> NativeFile.NETWORK.path()).stream().toList()));
    }
    return ScenarioCatalog.load()
        .get(point.scenario())
        .inShell(new Params(point.params()))
        .map(Network.of(new Params(point.params()))::around)
        .map(trial -> new ReproducerSpec(trial.command(), Gpus.WITHOUT_MPS, trial.files()));
  }

  private static String describe(Bundle.BundleSummary receipt) {
    List<String> lines = new ArrayList<>(List.of("Contents"));
    receipt
        .files()
        .forEach(
            file ->
                lines.add(
                    "  "
                        + file
                        + (receipt.binaries().contains(file)
                            ? "  (binary: only home paths and long secrets are overwritten)"
                            : "")));
    receipt
        .leftOut()
        .forEach(
            file ->
                lines.add("  not " + file + ", which the command names; add it with --include"));
    lines.add("Redacted");
    Map<String, Integer> counts = new LinkedHashMap<>();
    for (Bundle.Redaction each : receipt.redacted()) {
      if (counts.merge(each.kind(), 1, Integer::sum) > MAX_LISTED_OF_A_KIND) {
        continue;
      }
      lines.add(
          "  "
              + each.kind()
              + (each.original() == null ? "" : " " + each.original())
              + " as "
              + each.standIn()
              + ", "
              + Formats.count(each.times(), "time"));
    }
    counts.forEach(
        (kind, count) -> {
          if (count > MAX_LISTED_OF_A_KIND) {
            lines.add(
                "  "
                    + kind
                    + ": "
                    + (count - MAX_LISTED_OF_A_KIND)
                    + " more; --json lists them all");
          }
        });
    receipt.redacted().stream()
        .flatMap(each -> each.files().stream())
        .filter(file -> file.startsWith("files/") && !receipt.binaries().contains(file))
        .distinct()
        .forEach(file -> lines.add("  That changed " + file + ", so check that it still runs."));
    lines.add("Patterns cannot find everything, so read it before you send it.");
    lines.add("Bundle: " + receipt.archive());
    return lines.stream().map(line -> Formats.line(line) + "\n").collect(joining());
  }
}
