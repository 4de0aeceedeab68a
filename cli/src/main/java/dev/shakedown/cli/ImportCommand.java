package dev.shakedown.cli;

import dev.shakedown.results.imports.Importer;
import dev.shakedown.results.imports.table.TableOptions;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description =
        "Make runs of JMH's JSON or CSV, histogram logs, the output of OSU, nccl-tests or nbody, or"
            + " CSV tables.",
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  shakedown import jmh.json --out runs/before",
      "  shakedown import osu-*.txt --node gpu07 --out runs/gpu07",
      "  shakedown import history.csv --better higher --better latency=lower --out history"
    })
final class ImportCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "Each is recognised by its content.")
  List<Path> files = new ArrayList<>();

  @Option(
      names = "--out",
      order = 1,
      required = true,
      paramLabel = "DIR",
      description = "The run; or for tables, the folder of their runs.")
  Path out = Path.of("");

  @Option(
      names = "--better",
      order = 2,
      split = ",",
      paramLabel = "[COLUMN=]higher|lower",
      description = "Which way is good, for one column of a table or for all.")
  List<String> better = new ArrayList<>();

  @Option(
      names = "--ignore",
      order = 3,
      split = ",",
      paramLabel = "COLUMN",
      description = "Leave a column out.")
  List<String> ignored = new ArrayList<>();

  @Option(
      names = "--as-label",
      order = 4,
      split = ",",
      paramLabel = "COLUMN",
      description = "Keep a column of numbers, such as a version, as a label.")
  List<String> labelColumns = new ArrayList<>();

  @Option(
      names = "--as-axis",
      order = 5,
      split = ",",
      paramLabel = "COLUMN",
      description = "Keep the rows apart by a column, such as a slot or a size.")
  List<String> axisColumns = new ArrayList<>();

  @Option(
      names = "--decimal",
      order = 6,
      paramLabel = "point|comma",
      description = "The decimal mark, where the numbers do not show it.")
  @Nullable String decimal;

  @Option(
      names = "--dates",
      order = 7,
      paramLabel = "dmy|mdy",
      description = "The order of a date's parts, where the dates do not show it.")
  @Nullable String dates;

  @Option(
      names = "--node",
      order = 8,
      paramLabel = "NAME",
      description = "The node, where the file names none.")
  String node = "imported";

  @Option(
      names = "--time",
      order = 9,
      paramLabel = "DATE",
      description = "When a tool ran; by default its file's time.")
  @Nullable String time;

  @Option(
      names = "--label",
      order = 10,
      paramLabel = "K=V",
      description = "A note that the reports carry.")
  List<String> labels = new ArrayList<>();

  @Mixin private OutputOptions output;

  @Override
  public Integer call() throws IOException {
    if (out.equals(Path.of("")) || node.isBlank()) {
      throw new BadInputException("--out or --node is empty; is a shell variable unset?");
    }
    Map<String, Metric.Better> directions = new LinkedHashMap<>();
    for (String typed : better) {
      int equals = typed.lastIndexOf('=');
      directions.put(
          typed.substring(0, Math.max(0, equals)),
          choose(
              "--better",
              typed.substring(equals + 1),
              Map.of("higher", Metric.Better.HIGHER, "lower", Metric.Better.LOWER)));
    }
    Importer importer =
        new Importer(
            new TableOptions(
                directions,
                ignored,
                labelColumns,
                axisColumns,
                decimal == null
                    ? null
                    : choose("--decimal", decimal, Map.of("point", '.', "comma", ',')),
                dates == null ? null : choose("--dates", dates, Map.of("dmy", true, "mdy", false))),
            output::warn);
    files.forEach(importer::read);
    Importer.ImportSummary receipt =
        importer.write(
            out,
            new Importer.Defaults(
                node.strip(), time, RunOptions.labels(labels), Shakedown.VERSION, output.typed()));
    output.result(
        receipt,
        () ->
            "Imported "
                + Formats.count(receipt.trials(), "trial")
                + " as "
                + Formats.count(receipt.runs(), "run")
                + " in "
                + out
                + "\n");
    return ExitStatus.PASS;
  }

  private static <T> T choose(String option, String typed, Map<String, T> choices) {
    return Optional.ofNullable(choices.get(typed.strip().toLowerCase(Locale.ROOT)))
        .orElseThrow(
            () ->
                BadInputException.unknown("value", typed, new TreeSet<>(choices.keySet()))
                    .at(option));
  }
}
