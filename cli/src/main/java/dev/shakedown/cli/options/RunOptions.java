package dev.shakedown.cli.options;

import dev.shakedown.cli.suite.Overrides;
import dev.shakedown.harness.ports.Network;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Numbers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that shape a run, and their checks. */
public final class RunOptions {
  private static final int MAX_LABELS = 64;
  private static final int MAX_LABEL_LENGTH = 1024;

  @Option(
      names = {"-p", "--param"},
      order = 1,
      paramLabel = "NAME=V1,V2",
      description = "Set a parameter to one or more values. Every combination of values runs.")
  public List<String> params = new ArrayList<>();

  @Option(
      names = "--trials",
      order = 2,
      paramLabel = "N",
      description =
          "The number of trials for each point. Default: set by the suite or scenario; 100 in a"
              + " hunt.")
  public @Nullable String trials;

  @Option(
      names = "--duration",
      order = 3,
      paramLabel = "TIME",
      description =
          "Run trials for this long in all, such as 10m, instead of a fixed number of them.")
  public @Nullable String duration;

  @Option(
      names = "--timeout",
      order = 4,
      paramLabel = "TIME",
      description =
          "Stop a trial that takes longer than this. Default: depends on the point; 10m in a hunt.")
  public @Nullable String timeout;

  @Option(
      names = "--stall",
      order = 5,
      paramLabel = "TIME",
      description =
          "Count a trial as hung after this long without progress. Default: depends on the point;"
              + " never in a hunt.")
  public @Nullable String stall;

  @Option(
      names = "--seed",
      order = 6,
      paramLabel = "N",
      description =
          "The seed for the order of the trials and every other random choice. Default: random.")
  public @Nullable String seed;

  @Option(
      names = "--label",
      order = 7,
      paramLabel = "NAME=VALUE",
      description = "Add a note to the reports, such as driver=570.10.")
  public List<String> labels = new ArrayList<>();

  @Option(
      names = "--port-range",
      order = 7,
      paramLabel = "N",
      description = "Run in a private network that has only N ephemeral ports.")
  public @Nullable String portRange;

  @Option(
      names = "--disruptive",
      order = 8,
      description =
          "Allow points that can hang a GPU until it is reset, or use up the host's ports.")
  public boolean disruptive;

  @Option(
      names = "--out",
      order = 9,
      paramLabel = "DIR",
      description = "The run folder to create. Default: a new one in runs/.")
  public @Nullable Path out;

  @Option(
      names = "--resume",
      order = 10,
      paramLabel = "DIR",
      description = "Finish the interrupted run in this folder.")
  public @Nullable Path resume;

  public Overrides overrides() {
    if (trials != null && duration != null) {
      throw new BadInputException("give --trials or --duration, not both");
    }
    Map<String, List<String>> axes = new LinkedHashMap<>();
    for (String param : params) {
      Map.Entry<String, String> pair = split("-p", param, "bytes=8,64KiB");
      List<String> values = List.of(pair.getValue().split(",", -1));
      axes.computeIfAbsent(pair.getKey(), axis -> new ArrayList<>()).addAll(values);
    }
    if (portRange != null && axes.put(Point.PORT_RANGE, ranges(portRange)) != null) {
      throw new BadInputException(
          "-p " + Point.PORT_RANGE + " and --port-range say the same thing; give one");
    }
    return new Overrides(
        axes,
        parse("--trials", trials, Overrides::parseTrials),
        parse("--duration", duration, Overrides::parseTime),
        parse("--stall", stall, Overrides::parseTime),
        parse("--timeout", timeout, Overrides::parseTime));
  }

  private static List<String> ranges(String typed) {
    if (typed.matches("\\s*\\d{1,2},\\d{3}\\s*|.*\\d\\s*[-:]\\s*\\d.*")) {
      throw new BadInputException(
          "--port-range "
              + BadInputException.quote(typed)
              + ": give a number of ports, like 28232; for two that read like one, use -p"
              + " port_range=A,B");
    }
    return Network.RANGE.canonical(List.of(typed.split(",", -1)));
  }

  public @Nullable Long seed() {
    return parse("--seed", seed, text -> Numbers.whole(text, 0, RunHeader.MAX_SEED));
  }

  public long seedOrRandom() {
    Long given = seed();
    return given != null ? given : ThreadLocalRandom.current().nextLong(RunHeader.MAX_SEED + 1);
  }

  public Map<String, String> labels() {
    return labels(labels);
  }

  public static Map<String, String> labels(List<String> labels) {
    Map<String, String> parsed = new LinkedHashMap<>();
    for (String label : labels) {
      Map.Entry<String, String> pair = split("--label", label, "driver=570.10");
      if (labels.size() > MAX_LABELS || label.length() > MAX_LABEL_LENGTH) {
        throw new BadInputException(
            "--label: at most "
                + MAX_LABELS
                + " labels of "
                + MAX_LABEL_LENGTH
                + " characters are allowed");
      }
      if (parsed.put(pair.getKey(), pair.getValue()) != null) {
        throw new BadInputException(
            "--label " + BadInputException.quote(pair.getKey()) + " is given twice");
      }
    }
    return parsed;
  }

  /** Refuses a list in which a comma is more likely a thousands separator. */
  public static String numberList(String option, String text) {
    if (text.matches("(.*[,=])?\\d{1,3},0\\d\\d(,.*)?")) {
      throw new BadInputException(
          option
              + " "
              + BadInputException.quote(text)
              + ": a comma separates values; write each number without one");
    }
    return text;
  }

  public static Map.Entry<String, String> split(String option, String text, String example) {
    int equals = text.indexOf('=');
    if (equals < 0 || text.substring(0, equals).isBlank()) {
      throw new BadInputException(
          option
              + " "
              + BadInputException.quote(text)
              + " needs a name and a value, like "
              + example);
    }
    return Map.entry(text.substring(0, equals).strip(), text.substring(equals + 1));
  }

  public static <T> @Nullable T parse(
      String option, @Nullable String text, Function<String, T> parser) {
    try {
      return text == null ? null : parser.apply(text);
    } catch (BadInputException e) {
      throw e.at(option);
    }
  }
}
