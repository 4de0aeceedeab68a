package dev.shakedown.cli;

import dev.shakedown.results.text.Durations;
import dev.shakedown.results.trend.Acknowledgements;
import dev.shakedown.results.trend.Thresholds;
import dev.shakedown.results.trend.Trend;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "trend",
    description =
        "Find where each node's figures changed. Exits with 1 while a regression stands"
            + " unacknowledged.",
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  shakedown trend runs/",
      "  shakedown trend runs/ --max-age 2d --acknowledged known.txt --out public"
    })
final class TrendCommand implements Callable<Integer> {
  @Parameters(paramLabel = "RUNS", arity = "1..*", description = "Runs, or folders of runs.")
  List<Path> runs = new ArrayList<>();

  @Option(
      names = "--gross",
      order = 2,
      paramLabel = "SHARE",
      description = "The fall that pages on its first night; 20%% by default.")
  String gross = "20%";

  @Option(
      names = "--max-age",
      order = 3,
      paramLabel = "T",
      description = "Exit with 3 if a node's newest run is older than this, such as 2d.")
  @Nullable String maxAge;

  @Option(
      names = "--acknowledged",
      order = 4,
      paramLabel = "FILE",
      description = "The regressions that are known, one on each line.")
  @Nullable Path acknowledged;

  @Mixin private VerdictOptions options;
  @Mixin private OutputOptions output;

  @Override
  public Integer call() {
    Thresholds thresholds =
        new Thresholds(
            options.margin(),
            VerdictOptions.share("--gross", gross),
            options.tails,
            RunOptions.parse("--max-age", maxAge, text -> Durations.parse(text, "1s", "3650d")));
    Acknowledgements known =
        acknowledged == null ? Acknowledgements.NONE : Acknowledgements.read(acknowledged);
    Trend trend = Trend.of(options.read(runs, false), thresholds, known, Instant.now());
    return options.conclude(trend, trend.brief(), output);
  }
}
