package dev.shakedown.cli;

import dev.shakedown.cli.options.AllowOption;
import dev.shakedown.cli.options.OutputOptions;
import dev.shakedown.cli.run.RunReporter;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.RunHeader;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "report",
    description = {
      "Write a run's reports again.",
      "It judges the recorded trials again, and exits with the status of the run's verdict."
    },
    customSynopsis = "shakedown report RUN [OPTIONS]",
    footerHeading = "%nExamples:%n",
    footer = {
      "  # Print the result, and rewrite report.html and the other reports.",
      "  shakedown report runs/20270114-020000-node17",
      "  # Print the result as JSON.",
      "  shakedown report runs/20270114-020000-node17 --json"
    })
final class ReportCommand implements Callable<Integer> {
  @Mixin private AllowOption allow;
  @Mixin private OutputOptions output;

  @Parameters(paramLabel = "RUN", description = "A run folder.")
  Path folder = Path.of("");

  @Override
  public Integer call() {
    RunFolder run = RunFolder.open(folder);
    RunHeader header = run.header().allowing(allow.kinds());
    return RunReporter.report(new RunFolder(run.path(), header, run.secrets()), output, false);
  }
}
