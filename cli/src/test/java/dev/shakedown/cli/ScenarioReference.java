package dev.shakedown.cli;

import static java.util.stream.Collectors.joining;

import dev.shakedown.cli.list.ScenarioListText;
import dev.shakedown.cli.suite.Suite;
import dev.shakedown.cli.suite.Suites;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.plan.ScenarioCatalog;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.stats.Statistic;
import dev.shakedown.results.text.Formats;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Writes docs/reference/scenarios.md from the scenarios' specs. It never looks at the host. */
final class ScenarioReference {
  private final ReferencePage page = new ReferencePage("Scenarios");
  private final ScenarioCatalog catalog = ScenarioCatalog.load();
  private final List<Suite> suites =
      Suites.BUILT_IN.stream().map(name -> Suites.builtIn(Host.local(), name, catalog)).toList();

  private ScenarioReference() {}

  static String text() {
    ScenarioReference reference = new ScenarioReference();
    List<Spec> specs =
        reference.catalog.names().stream().map(name -> reference.catalog.get(name).spec()).toList();
    reference.addOverview(specs);
    specs.forEach(reference::addScenario);
    return reference.page.text();
  }

  private void addOverview(List<Spec> specs) {
    page.paragraph(
        "`shakedown run SCENARIO` runs a scenario at every combination of its parameters' defaults,"
            + " and `-p NAME=V1,V2` chooses other values. `shakedown list` says which scenarios can"
            + " run on your host.");
    page.table("Scenario", "Purpose", "Needs");
    for (Spec spec : specs) {
      page.row(
          ReferencePage.link(spec.name()),
          ReferencePage.escape(spec.info().purpose()),
          Objects.requireNonNullElse(spec.requirements(), ""));
    }
    page.paragraph(
        "A GPU is an NVIDIA GPU. MPI includes its compiler, `mpicc`. A private network is a network"
            + " namespace that Shakedown makes without root, so the host must allow user"
            + " namespaces.");

    page.heading("Built-in suites");
    page.table("Suite", "Purpose");
    for (Suite suite : suites) {
      page.row(nameOf(suite), ReferencePage.escape(suite.description()));
    }

    page.heading("Metrics");
    String statistics =
        Stream.of(Statistic.values())
            .map(statistic -> ReferencePage.code(statistic.key()))
            .collect(joining(", "));
    page.paragraph(
        "Every scenario reports `hang_rate` and `failure_rate`, which are the shares of its trials that hung and that failed in any way. A latency is a histogram of times. A limit names one of its statistics (%s), as in `one_way.p99`. The units `share` and `index` run from 0 to 1."
            .formatted(statistics));
  }

  private void addScenario(Spec spec) {
    ScenarioInfo info = spec.info();
    page.heading(spec.name());
    page.paragraph(ReferencePage.escape(info.purpose()));
    String needs = spec.requirements() == null ? "" : "It needs " + spec.requirements() + ". ";
    page.paragraph(
        needs
            + "Each point gets %s by default. Built-in suites that run it: %s."
                .formatted(Formats.count(spec.trials(), "trial"), suitesThatRun(spec)));

    page.table("Parameter", "Meaning", "Values", "Default");
    for (Axis<?> axis : spec.axes()) {
      page.row(
          ReferencePage.code(axis.name()),
          ReferencePage.escape(ScenarioListText.meaningOf(axis, spec)),
          ReferencePage.escape(axis.allowed()),
          ReferencePage.escape(spec.defaultsInWords(axis)));
    }

    page.table("Metric", "Title in reports", "Unit", "Better");
    for (Metric metric : info.metrics()) {
      page.row(
          ReferencePage.code(metric.name()),
          ReferencePage.escape(metric.title()),
          metric.unit(),
          metric.better().toString());
    }
    for (Latency latency : info.latencies()) {
      page.row(
          ReferencePage.code(latency.name()),
          ReferencePage.escape(latency.title()),
          "ns (a latency)",
          "lower");
    }
    if (info.caveat() != null) {
      page.paragraph(ReferencePage.escape(info.caveat()));
    }
  }

  private String suitesThatRun(Spec spec) {
    return suites.stream()
        .filter(
            suite ->
                suite.entries().stream().anyMatch(entry -> entry.spec().name().equals(spec.name())))
        .map(ScenarioReference::nameOf)
        .collect(joining(", "));
  }

  private static String nameOf(Suite suite) {
    return ReferencePage.code(suite.name());
  }
}
