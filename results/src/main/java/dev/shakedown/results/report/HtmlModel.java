package dev.shakedown.results.report;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.chart.ChartSet;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.summary.ScenarioResults;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the template of {@code report.html} is given. */
public record HtmlModel(Summary summary, List<Part> parts, ChartSet telemetry) {
  /** One scenario's share of the page. */
  public record Part(ScenarioResults section, List<Table> tables, ChartSet gallery) {}

  public @Nullable Table gpuTable() {
    return GpuTable.of(summary).orElse(null);
  }

  public Verdict gpuHealth() {
    Findings conditions = summary.conditions();
    List<NotChecked> unwatched =
        conditions.notChecked().stream()
            .filter(item -> item.kind() == FindingKind.UNWATCHED)
            .toList();
    return Verdict.of(new Findings(conditions.found(), unwatched));
  }

  public @Nullable Table nodeTable() {
    return NodeTable.of(summary).orElse(null);
  }

  String render() {
    StringOutput html = new StringOutput();
    TemplateEngine.createPrecompiled(ContentType.Html).render("report.jte", this, html);
    return html.toString();
  }

  /** The few facts that identify the run, for the head of the page. */
  public Map<String, String> facts() {
    RunHeader header = summary.header();
    Map<String, String> facts = new LinkedHashMap<>();
    facts.put("Started", header.started().replaceFirst("T(\\d\\d:\\d\\d).*", " $1 UTC"));
    if (header.plan().suite() != null) {
      facts.put("Suite", header.plan().suite());
    }
    facts.put(
        "CPU",
        header.host().getOrDefault("cpu.model", "unknown")
            + " × "
            + header.host().getOrDefault("cpu.usable", "?"));
    facts.put("Kernel", header.host().getOrDefault("kernel.release", "unknown"));
    String gpus =
        header.host().entrySet().stream()
            .filter(item -> item.getKey().matches("gpu\\.\\d+\\.name"))
            .collect(
                Collectors.groupingBy(Map.Entry::getValue, TreeMap::new, Collectors.counting()))
            .entrySet()
            .stream()
            .map(model -> model.getKey() + " × " + model.getValue())
            .collect(joining(", "));
    if (!gpus.isEmpty()) {
      facts.put("GPU", gpus);
      facts.put("Driver", header.host().getOrDefault("driver.version", "unknown"));
    }
    facts.put("Seed", Long.toString(header.seed()));
    return facts;
  }

  public String command() {
    return Formats.shellLine(summary.header().command());
  }
}
