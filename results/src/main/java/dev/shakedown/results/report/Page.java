package dev.shakedown.results.report;

import dev.shakedown.results.chart.Gallery;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.summary.Section;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.text.Display;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the template of {@code report.html} is given. */
public record Page(Summary summary, List<Part> parts) {
  /** One scenario's share of the page. */
  public record Part(Section section, Table table, Gallery gallery) {}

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
    facts.put("Seed", Long.toString(header.seed()));
    return facts;
  }

  public String command() {
    return Display.shellLine(summary.header().command());
  }
}
