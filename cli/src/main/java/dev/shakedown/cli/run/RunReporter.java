package dev.shakedown.cli.run;

import dev.shakedown.cli.exit.ExitStatus;
import dev.shakedown.cli.options.OutputOptions;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.report.Reports;
import dev.shakedown.results.report.RunReport;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.text.FileErrors;
import java.io.IOException;
import java.nio.file.Path;

/** How every command that has a run folder ends: judge it, write its reports, print its result. */
public final class RunReporter {
  private RunReporter() {}

  /** Returns the exit status. The result is printed even if the disk takes no report. */
  public static int of(RunFolder run, OutputOptions output, boolean ownFault) {
    Summary summary = Summary.of(run);
    boolean written = writeReports(summary, run.path(), output);
    String footer = written ? "Report: " + run.path().resolve(Reports.PAGE) + "\n" : "";
    output.result(summary, () -> "\n" + RunReport.of(summary).text() + footer);
    return ExitStatus.of(summary, ownFault || !written);
  }

  public static boolean drawsCharts() {
    return !"off".equalsIgnoreCase(System.getenv("SHAKEDOWN_CHARTS"));
  }

  private static boolean writeReports(Summary summary, Path folder, OutputOptions output) {
    try {
      Reports.write(summary, folder, drawsCharts()).forEach(output::warn);
      return true;
    } catch (IOException e) {
      output.warn(
          "cannot write the reports: "
              + FileErrors.explain(e)
              + "; the record is intact, and 'shakedown report' writes them from it");
      return false;
    }
  }
}
