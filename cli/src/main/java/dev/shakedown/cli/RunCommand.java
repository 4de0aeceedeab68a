package dev.shakedown.cli;

import dev.shakedown.cli.suite.Planner;
import dev.shakedown.cli.suite.Suites;
import dev.shakedown.harness.Catalog;
import dev.shakedown.harness.host.Inventory;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.folder.RunWriter;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.text.BadInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description = "Run a suite or some scenarios, and leave a run folder with a report.",
    sortOptions = false,
    customSynopsis = "shakedown run [SUITE | FILE.toml | SCENARIO...] [OPTIONS]",
    footerHeading = "%nExamples:%n",
    footer = {
      "  shakedown run",
      "  shakedown run nightly --label driver=570.10 --out runs/tonight",
      "  shakedown run churn.restart -p stop=sigint,sigkill --trials 200 --json",
      "  shakedown run msg.pingpong -p transport=tcp -p rate=10000 --duration 10m",
      "  shakedown run --resume runs/tonight"
    })
final class RunCommand implements Callable<Integer> {
  private static final DateTimeFormatter FOLDER_TIME =
      DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss").withZone(ZoneOffset.UTC);

  @Parameters(
      paramLabel = "WHAT",
      description =
          "A built-in suite (quick, the default), a suite file, or scenarios. See 'shakedown"
              + " list'.")
  List<String> names = new ArrayList<>();

  @Mixin private RunOptions options;
  @Mixin private Output output;

  @Override
  public Integer call() throws IOException {
    Catalog catalog = Catalog.load();
    if (options.resume == null) {
      RunHeader header = newHeader(plan(catalog));
      return new Sitting(catalog, output, header.plan())
          .run(
              ledger ->
                  RunWriter.create(options.out == null ? newFolder(header) : options.out, header));
    }
    RunFolder run = RunFolder.open(options.resume);
    refuseOtherOptions(run.header(), catalog);
    if (Summary.of(run).state() == RunState.COMPLETE) {
      output.warn(run.path() + " is already complete");
      return Conclusion.of(run, output, false);
    }
    Resumption.check(run.header(), catalog, Inventory.take());
    return new Sitting(catalog, output, run.header().plan())
        .run(ledger -> RunWriter.resume(run.path(), ledger::add));
  }

  private Plan plan(Catalog catalog) {
    return Planner.plan(Suites.choose(names, catalog), options.overrides(), output::warn);
  }

  private RunHeader newHeader(Plan plan) {
    Long given = options.seed();
    long seed =
        given != null ? given : ThreadLocalRandom.current().nextLong(RunHeader.LARGEST_SEED + 1);
    String now = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
    return new RunHeader(
        RunHeader.FORMAT,
        Shakedown.VERSION,
        output.typed(),
        seed,
        options.labels(),
        now,
        null,
        RunState.RUNNING,
        false,
        Inventory.take(),
        plan);
  }

  /** Makes the folder at once, so that runs which start in the same second get one each. */
  private static Path newFolder(RunHeader header) throws IOException {
    String name =
        FOLDER_TIME.format(Instant.parse(header.started()))
            + "-"
            + header.hostName().replaceAll("\\..*|[^\\w-]", "");
    Path runs = Path.of("runs");
    RunWriter.makeFolder(runs);
    for (int attempt = 1; ; attempt++) {
      Path folder = runs.resolve(attempt == 1 ? name : name + "-" + attempt);
      if (folder.toFile().mkdir() || !Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
        return folder; // if it could not be made, the writer says why
      }
    }
  }

  /** A script may repeat its whole command with --resume for --out, but not change the run. */
  private void refuseOtherOptions(RunHeader recorded, Catalog catalog) {
    if (options.out != null) {
      throw new BadInput("give --out or --resume, not both");
    }
    boolean planGiven = !names.isEmpty() || !options.overrides().isEmpty();
    Long seed = options.seed();
    if ((planGiven && !Resumption.samePlan(plan(catalog), recorded.plan()))
        || (seed != null && seed != recorded.seed())
        || !recorded.labels().entrySet().containsAll(options.labels().entrySet())) {
      throw new BadInput(
          "--resume finishes the run as it was planned, and these options differ; leave them out");
    }
  }
}
