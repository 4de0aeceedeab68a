package dev.shakedown.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.shakedown.cli.suite.Planner;
import dev.shakedown.cli.suite.Suites;
import dev.shakedown.harness.ScenarioCatalog;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.stats.Statistic;
import dev.shakedown.results.text.Formats;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "list",
    description = "Show the scenarios, their axes and defaults, and why one cannot run here.",
    footerHeading = "%nExamples:%n",
    footer = {"  shakedown list", "  shakedown list churn.restart"})
final class ListCommand implements Callable<Integer> {
  @Mixin private OutputOptions output;

  @Parameters(paramLabel = "SCENARIO", arity = "0..1", description = "Show this one in full.")
  @Nullable String name;

  record Listing(boolean emulated, List<Entry> scenarios, Map<String, String> suites) {}

  /** {@code unavailable} is why its default points cannot run here. */
  record Entry(
      String name,
      String purpose,
      @Nullable String caveat,
      @Nullable String unavailable,
      int trials,
      List<AxisEntry> axes,
      List<Metric> metrics,
      List<Latency> latencies) {}

  record AxisEntry(
      String name,
      String meaning,
      String allowed,
      List<String> defaults,
      @JsonIgnore String shownDefaults) {}

  @Override
  public Integer call() {
    ScenarioCatalog catalog = ScenarioCatalog.load();
    List<Entry> entries =
        (name == null ? catalog.names() : List.of(name))
            .stream().map(each -> describe(catalog.get(each).spec())).toList();
    Map<String, String> suites = new LinkedHashMap<>();
    Suites.BUILT_IN.forEach(
        suite -> suites.put(suite, Suites.builtIn(suite, catalog).description()));
    Listing listing = new Listing(GpuInventory.ofHost().emulated(), entries, suites);
    output.result(
        listing,
        () ->
            (listing.emulated() ? "On emulated hardware.\n\n" : "")
                + (name == null ? overview(listing) : detail(entries.get(0))));
    return ExitStatus.PASS;
  }

  private static Entry describe(Spec spec) {
    List<AxisEntry> axes =
        spec.axes().stream()
            .map(
                axis ->
                    new AxisEntry(
                        axis.name(),
                        axis.meaning(),
                        axis.allowed(),
                        axis.defaults(),
                        axis.defaults().stream().map(axis.kind()::display).collect(joining(","))))
            .toList();
    String unavailable =
        Planner.combinations(spec, Map.of()).stream()
            .flatMap(params -> spec.skipReason(params).stream())
            .findFirst()
            .orElse(null);
    ScenarioInfo info = spec.info();
    return new Entry(
        spec.name(),
        info.purpose(),
        info.caveat(),
        unavailable,
        spec.trials(),
        axes,
        info.metrics(),
        info.latencies());
  }

  private static String overview(Listing listing) {
    StringBuilder text = new StringBuilder("Scenarios\n");
    for (Entry entry : listing.scenarios()) {
      text.append(String.format("  %-18s%s\n", entry.name(), entry.purpose()));
      text.append(
          String.format(
              "  %-18s%s\n",
              "",
              entry.axes().stream()
                  .filter(
                      axis ->
                          !axis.name().equals(Point.PORT_RANGE)
                              || !axis.shownDefaults().equals(Point.HOST_NETWORK))
                  .map(axis -> axis.name() + "=" + axis.shownDefaults())
                  .collect(joining(" "))));
      if (entry.unavailable() != null) {
        text.append(String.format("  %-18scannot run here: %s\n", "", entry.unavailable()));
      }
    }
    text.append("\nSuites\n");
    listing
        .suites()
        .forEach(
            (suite, description) -> text.append(String.format("  %-18s%s\n", suite, description)));
    return text + "\n'shakedown list SCENARIO' explains the axes and names the figures.\n";
  }

  private static String detail(Entry entry) {
    StringBuilder text = new StringBuilder(entry.name() + "\n  " + entry.purpose() + "\n");
    if (entry.caveat() != null) {
      text.append("  ").append(entry.caveat()).append('\n');
    }
    text.append(
        entry.unavailable() == null
            ? "  Can run here"
            : "  Cannot run here: " + entry.unavailable());
    text.append("; each point gets ")
        .append(Formats.count(entry.trials(), "trial"))
        .append(" by default.\n\nAxes\n");
    for (AxisEntry axis : entry.axes()) {
      text.append(
          String.format(
              "  %-13s%s\n  %-13s%s (default %s)\n",
              axis.name(), axis.meaning(), "", axis.allowed(), axis.shownDefaults()));
    }
    text.append("\nFigures\n");
    entry
        .metrics()
        .forEach(
            metric ->
                text.append(
                    String.format(
                        "  %-31s %s, in %s; %s is better\n",
                        metric.name(), metric.title(), metric.unit(), metric.better())));
    String statistics =
        Arrays.stream(Statistic.values())
            .map(statistic -> "." + statistic.key())
            .collect(joining(" "));
    entry
        .latencies()
        .forEach(
            latency ->
                text.append(
                    String.format("  %-32s%s: %s\n", latency.name(), latency.title(), statistics)));
    return text + "  hang_rate, failure_rate\n";
  }
}
