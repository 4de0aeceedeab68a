package dev.shakedown.results.digest;

import dev.shakedown.results.folder.Conditions;
import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.ReplayCommand;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.summary.GpuHistory;
import dev.shakedown.results.summary.Summary;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of an inventory that can explain a difference, without what changes from one minute to
 * the next.
 */
public final class HostFacts {
  public static final String LABEL = "label.";
  public static final String GPU_COUNT = "gpu.count";

  /** The widest that each link was during the trials. An idle link may be narrower. */
  public static final String LOADED_WIDTH = "gpu.pcie_width_under_load";

  private static final Pattern OF_A_GPU = Pattern.compile("gpu\\.\\d+\\.(\\w+)");

  /** Items of one kind change together, as a driver's three versions do. */
  private static final Map<String, Pattern> KINDS =
      new TreeMap<>(
          Map.of(
              "driver", Pattern.compile("(driver|cuda|nvml)\\.version"),
              "firmware", Pattern.compile("gpu\\.vbios|cpu\\.microcode"),
              "kernel",
                  Pattern.compile("kernel\\.(release|clocksource)|memory\\.huge_pages|os\\.name"),
              "clocks",
                  Pattern.compile(
                      "gpu\\.(sm_max_mhz|memory_max_mhz|power_limit_mw)|cpu\\.(governor|smt)"),
              "MPI", Pattern.compile("mpi\\.(.+\\.)?version"),
              "hardware",
                  Pattern.compile(
                      "cpu\\.(model|usable)|gpu\\.(count|name|pcie_(max_width|width_under_load|max_generation)|mig_mode|compute_mode)"),
              "tools", Pattern.compile("(shakedown|jvm|sanitizer\\..+)\\.version"),
              "the hunt", Pattern.compile("hunt\\..*"),
              "environment", Pattern.compile("env\\..*")));

  /** What an item was and is. Either is null if that side lacks it. */
  public record Change(String item, @Nullable String from, @Nullable String to) {
    public String format() {
      return item + " " + Objects.toString(from, "none") + " → " + Objects.toString(to, "none");
    }
  }

  private HostFacts() {}

  /** The GPUs' facts are merged, as {@code gpu.vbios}, into a list of their distinct values. */
  static Map<String, String> of(Summary summary) {
    RunHeader header = summary.header();
    Map<String, SortedSet<String>> items = new TreeMap<>();
    BiConsumer<String, String> add =
        (item, value) -> items.computeIfAbsent(item, key -> new TreeSet<>()).add(value);
    header
        .host()
        .forEach(
            (item, value) -> {
              Matcher ofGpu = OF_A_GPU.matcher(item);
              String merged = ofGpu.matches() ? "gpu." + ofGpu.group(1) : item;
              if (!item.startsWith("env.") && kindOf(merged).isPresent()) {
                add.accept(merged, value);
              }
            });
    if (header.host().containsKey("cuda.state")) {
      add.accept(
          GPU_COUNT,
          Long.toString(
              header.host().keySet().stream()
                  .filter(item -> item.matches("gpu\\.\\d+\\.uuid"))
                  .count()));
    }
    for (GpuHistory gpu : summary.gpus()) {
      GpuHistory.Range width = gpu.ranges().get(GpuField.PCIE_WIDTH);
      if (width != null) {
        add.accept(LOADED_WIDTH, Long.toString(width.max()));
      }
    }
    add.accept("shakedown.version", header.version());
    ReplayCommand.tuning(header)
        .map(setting -> setting.split("=", 2))
        .forEach(setting -> add.accept("env." + setting[0], setting[1]));
    HuntSpec hunt = header.plan().hunt();
    if (hunt != null) {
      HuntFacts.addAll(hunt, header.plan().points(), add);
      Conditions.savedIn(Path.of(summary.folder()))
          .ifPresent(saved -> HuntFacts.addFiles(saved, add));
    }
    header.labels().forEach((name, value) -> add.accept(LABEL + name, value));
    return joined(items);
  }

  /** Those of several runs as one, with every value that any has. */
  public static Map<String, String> of(List<RunDigest> runs) {
    Map<String, SortedSet<String>> items = new TreeMap<>();
    runs.forEach(
        run ->
            run.facts()
                .forEach(
                    (item, value) ->
                        items.computeIfAbsent(item, key -> new TreeSet<>()).add(value)));
    return joined(items);
  }

  public static List<Change> changesBetween(Map<String, String> before, Map<String, String> after) {
    return Stream.concat(before.keySet().stream(), after.keySet().stream())
        .distinct()
        .sorted()
        .filter(item -> !Objects.equals(before.get(item), after.get(item)))
        .map(item -> new Change(item, before.get(item), after.get(item)))
        .toList();
  }

  /** Empty for a label, and for a hunt's folder and files. */
  public static Optional<String> kindOf(String item) {
    return KINDS.entrySet().stream()
        .filter(kind -> kind.getValue().matcher(item).matches())
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private static Map<String, String> joined(Map<String, SortedSet<String>> items) {
    Map<String, String> facts = new TreeMap<>();
    items.forEach((item, values) -> facts.put(item, String.join(", ", values)));
    return facts;
  }
}
