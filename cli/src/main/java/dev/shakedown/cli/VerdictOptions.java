package dev.shakedown.cli;

import static java.util.Objects.requireNonNull;

import dev.shakedown.cli.exit.ExitStatus;
import dev.shakedown.cli.options.AllowOption;
import dev.shakedown.cli.options.OutputOptions;
import dev.shakedown.cli.options.RunOptions;
import dev.shakedown.cli.run.RunReporter;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.document.ReportDocument;
import dev.shakedown.results.folder.FolderNames;
import dev.shakedown.results.folder.RunWriter;
import dev.shakedown.results.report.Reports;
import dev.shakedown.results.report.VerdictFolder;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.FileErrors;
import dev.shakedown.results.text.Numbers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** What the verdicts across runs share: their margin, their reports and their exit status. */
final class VerdictOptions {
  @Option(
      names = "--margin",
      order = 1,
      paramLabel = "PERCENT",
      description = "How much worse a metric may be. Default: 5%%.")
  String margin = "5%";

  @Option(
      names = "--tails",
      order = 8,
      description = "Judge the p90, p99 and p99.9 latencies as well as the medians.")
  boolean tails;

  @Option(
      names = "--out",
      order = 9,
      paramLabel = "DIR",
      description = "The folder for the reports. Default: a new one in verdicts/.")
  @Nullable Path out;

  @Mixin private AllowOption allow;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  /** Reads the runs, once it is clear that the reports can be written without loss. */
  RunSet read(List<Path> runs, boolean inDetail) {
    List<String> allowed = allow.kinds();
    if (out != null) {
      if (out.equals(Path.of(""))) {
        throw new BadInputException("--out is empty; is a shell variable unset?");
      }
      new VerdictFolder(out).refuseIfTaken();
    }
    return RunSet.of(runs, inDetail).allowing(allowed);
  }

  double margin() {
    return share("--margin", margin);
  }

  /** A bare number such as 5 could be meant as 5% or as 500%. */
  static double share(String option, String typed) {
    double share = requireNonNull(RunOptions.parse(option, typed, Numbers::fraction));
    if (share <= 0 || share >= 1) {
      throw new BadInputException(
          option
              + " "
              + BadInputException.quote(typed)
              + " must be above 0 and below 100%; write it like 5%");
    }
    return share;
  }

  int conclude(Object result, ReportDocument document, OutputOptions output) {
    return conclude(command.name(), result, document, out, output);
  }

  /** Returns the exit status. The result is printed even if the disk takes no report. */
  static int conclude(
      String command,
      Object result,
      ReportDocument document,
      @Nullable Path out,
      OutputOptions output) {
    if (out != null) {
      new VerdictFolder(out).refuseIfTaken();
    }
    String footer = "";
    try {
      Path folder =
          out == null ? FolderNames.fresh(Path.of("verdicts"), Instant.now(), command) : out;
      RunWriter.makeFolder(folder);
      Reports.writeVerdict(result, document, folder, RunReporter.drawsCharts())
          .forEach(output::warn);
      footer = "Report: " + folder.resolve(Reports.PAGE) + "\n";
    } catch (IOException e) {
      output.warn("cannot write the reports: " + FileErrors.explain(e));
    } catch (BadInputException e) {
      if (out != null) {
        throw e;
      }
      output.warn(
          "no reports: " + e.getMessage()); // a verdict is still of use in a read-only folder
    }
    String last = footer;
    output.result(result, () -> document.text() + last);
    return ExitStatus.of(document.verdict(), footer.isEmpty() && out != null);
  }
}
