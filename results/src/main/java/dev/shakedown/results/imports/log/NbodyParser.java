package dev.shakedown.results.imports.log;

import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.RunHeader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the nbody of cuda-samples prints with {@code -benchmark}: its settings, then one result. */
final class NbodyParser implements ToolParser {
  /** In the order in which they come. People often keep only the last lines. */
  private static final List<String> OPENING =
      List.of(
          "Run \"nbody -benchmark",
          "> (?:Windowed|Fullscreen) mode",
          "(?<!\\d)(?<bodies>\\d{1,9}) (?i:bodies, total time for )");

  static final String START = String.join("|", OPENING);

  /** The settings that a test has unless options change them. */
  static final Map<String, String> USUAL =
      Map.of("devices", "1", "memory", "video", RunHeader.GPU, "0");

  private static final List<Pattern> OPENING_LINES =
      OPENING.stream().map(Pattern::compile).toList();
  private static final Pattern RATE =
      Pattern.compile("(?i)=\\s*(" + NUMBER + ") billion interactions per second");
  private static final Pattern FLOPS =
      Pattern.compile("(?i)=\\s*(" + NUMBER + ") (single|double)-precision GFLOP/s");
  private static final Pattern DEVICE = Pattern.compile("CUDA device: \\[(.{1,100})]");
  private static final Pattern INDEX = Pattern.compile("(?:GPU Device |CUDA Device \\[)(\\d{1,3})");
  private static final Pattern DEVICES = Pattern.compile("> (\\d+) Devices used");
  private static final Pattern MEMORY = Pattern.compile("> Simulation data stored in (\\w+)");
  private static final Metric INTERACTIONS =
      Metric.higher("interactions_per_second", "interactions", Metric.PER_SECOND);
  private static final Metric ARITHMETIC =
      Metric.higher("gflops", "arithmetic", Metric.GFLOPS).uncharted();

  private final List<LoggedTest> tests;
  private @Nullable LoggedTest test;
  private int lastOpening;
  private @Nullable String bodies;
  private @Nullable Double interactions;

  NbodyParser(List<LoggedTest> tests) {
    this.tests = tests;
  }

  static boolean startsAt(LogLine line) {
    return OPENING_LINES.stream().anyMatch(opening -> opening.matcher(line.text()).lookingAt());
  }

  @Override
  public void take(LogLine line) {
    for (int i = 0; i < OPENING_LINES.size(); i++) {
      Matcher opening = OPENING_LINES.get(i).matcher(line.text());
      if (!opening.lookingAt()) {
        continue;
      }
      if (test == null || i <= lastOpening) {
        test = new LoggedTest(LoggedTest.Tool.NBODY, "samples.nbody", line);
        tests.add(test);
      }
      lastOpening = i;
      bodies = i == OPENING.size() - 1 ? opening.group("bodies") : null;
      interactions = null;
    }
    if (test != null && !test.sawEnd) {
      takeSetting(test, line.text());
      takeResult(test, line);
    }
  }

  private static void takeSetting(LoggedTest current, String text) {
    Matcher device = DEVICE.matcher(text);
    Matcher index = INDEX.matcher(text);
    Matcher devices = DEVICES.matcher(text);
    Matcher memory = MEMORY.matcher(text);
    if (device.find()) {
      String gpu = current.settings.getOrDefault(RunHeader.GPU, "0");
      current.inventory.put(RunHeader.gpuItem(gpu, "name"), device.group(1));
    } else if (index.find()) {
      current.settings.put(RunHeader.GPU, index.group(1));
    } else if (devices.lookingAt()) {
      current.settings.put("devices", devices.group(1));
    } else if (memory.lookingAt()) {
      current.settings.put("memory", memory.group(1));
    } else if (text.startsWith("> Simulation with CPU")) {
      current.settings.put("processor", "cpu");
    }
  }

  private void takeResult(LoggedTest current, LogLine line) {
    Matcher rate = RATE.matcher(line.text());
    Matcher flops = FLOPS.matcher(line.text());
    if (rate.find()) {
      interactions = 1e9 * ToolParser.number(rate.group(1));
    }
    if (flops.find() && bodies != null && interactions != null) {
      Map<String, String> params = new LinkedHashMap<>(Map.of("bodies", bodies));
      params.put("precision", flops.group(2).equalsIgnoreCase("single") ? "fp32" : "fp64");
      Map<Metric, Double> metrics = new LinkedHashMap<>(Map.of(INTERACTIONS, interactions));
      metrics.put(ARITHMETIC, ToolParser.number(flops.group(1)));
      current.rows.add(new LoggedTest.Row(line, params, metrics, false));
      current.sawEnd = true;
    }
  }
}
