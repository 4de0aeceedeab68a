package dev.shakedown.results.bundle;

import static dev.shakedown.results.document.Markdown.code;
import static dev.shakedown.results.document.Markdown.row;
import static dev.shakedown.results.document.Markdown.text;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.report.ScenarioTables;
import dev.shakedown.results.summary.FailureGroup;
import dev.shakedown.results.summary.ReplayCommand;
import dev.shakedown.results.summary.ScenarioResults;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** The one page that a vendor reads first: symptom, rate, versions and steps. */
final class CoverPage {
  private static final int MAX_SIGNATURES = 5;
  private static final int MAX_POINTS = 12;
  private static final int STACK_LINES = 12;
  private static final Pattern VERSIONS =
      Pattern.compile(
          "os\\.name|kernel\\.release|cpu\\.(model|usable)|gpu\\.\\d+\\.(name|vbios)|.*\\.version|env\\.LOADEDMODULES");

  private final Summary summary;
  private final UnaryOperator<String> clean;
  private final List<String> blocks = new ArrayList<>();

  /** Text is cleaned before it is escaped, since escaping would disguise it. */
  private CoverPage(Summary summary, UnaryOperator<String> clean) {
    this.summary = summary;
    this.clean = clean;
  }

  static String of(
      Summary summary,
      List<FailureGroup> signatures,
      boolean reproducer,
      Set<String> leftOut,
      UnaryOperator<String> clean) {
    CoverPage page = new CoverPage(summary, clean);
    page.addTitle(signatures);
    page.addHardwareFindings();
    if (signatures.isEmpty()) {
      page.addVersions();
      page.addCommand();
    } else {
      page.addSymptom(signatures);
      page.addRates();
      page.addVersions();
      page.addSteps(signatures, reproducer, leftOut);
    }
    page.blocks.add(
        "Private words are replaced by stand-ins such as HOST1; REDACTED.txt lists them.");
    return String.join("\n\n", page.blocks) + "\n";
  }

  private void addTitle(List<FailureGroup> signatures) {
    long failures = signatures.stream().mapToLong(FailureGroup::count).sum();
    String title =
        signatures.isEmpty()
            ? "A GPU or its driver reported a fault"
            : failures + " of " + Formats.count(summary.trials(), "trial") + " failed";
    blocks.add("# " + title + (summary.emulated() ? ", on emulated hardware" : ""));
  }

  private void addHardwareFindings() {
    List<Finding> failures = summary.conditions().failures();
    if (!failures.isEmpty()) {
      blocks.add("## Findings");
    }
    for (Finding finding : failures) {
      blocks.add("**" + finding.kind() + "**: " + say(finding.text() + " " + finding.nextStep()));
    }
  }

  private void addSymptom(List<FailureGroup> signatures) {
    blocks.add("## Symptom");
    for (FailureGroup signature :
        signatures.subList(0, Math.min(signatures.size(), MAX_SIGNATURES))) {
      blocks.add(
          "**"
              + signature.count()
              + " "
              + signature.outcome()
              + "**: "
              + say(signature.text())
              + (signature.evidence() == null ? "" : " (" + say(signature.evidence()) + ")"));
      if (signature.stack() != null) {
        blocks.add(
            code(clean.apply(signature.stack()).lines().limit(STACK_LINES).collect(joining("\n"))));
      }
    }
    if (signatures.size() > MAX_SIGNATURES) {
      blocks.add(signatures.size() - MAX_SIGNATURES + " rarer kinds are in the evidence folder.");
    }
  }

  private void addRates() {
    List<String> rows =
        new ArrayList<>(
            List.of(
                "| Setting | Trials | Failure rate, with its exact 95% interval |",
                "| --- | --- | --- |"));
    List<ScenarioResults> failing =
        ScenarioResults.of(summary).stream()
            .filter(section -> !section.failureGroups().isEmpty())
            .toList();
    failing.stream()
        .flatMap(section -> section.results().stream())
        .filter(result -> result.failureRate() != null)
        .sorted(Comparator.comparingDouble(result -> -requireNonNull(result.failureRate()).value()))
        .limit(MAX_POINTS)
        .forEach(
            result ->
                rows.add(
                    row(
                        List.of(
                            clean.apply(result.scenario() + " " + Point.format(result.params())),
                            Formats.counts(result.outcomes()),
                            ScenarioTables.rate(result.failureRate())))));
    blocks.add("## Rate");
    blocks.add(String.join("\n", rows));
    failing.forEach(section -> section.contrasts().forEach(sentence -> blocks.add(say(sentence))));
  }

  private void addVersions() {
    Map<String, String> versions = new LinkedHashMap<>(summary.labels());
    summary
        .header()
        .host()
        .forEach(
            (name, value) -> {
              if (VERSIONS.matcher(name).matches() && !name.startsWith("jvm.")) {
                versions.put(name, value);
              }
            });
    versions.put("shakedown.version", summary.version());
    blocks.add("## Versions");
    blocks.add(
        versions.entrySet().stream()
            .map(each -> "- " + say(each.getKey() + ": " + each.getValue()))
            .collect(joining("\n")));
    blocks.add("The run began at " + text(summary.started()) + ". The rest is in inventory.txt.");
  }

  private void addSteps(List<FailureGroup> signatures, boolean reproducer, Set<String> leftOut) {
    blocks.add("## Steps");
    blocks.add("The first trial that showed the commonest symptom was:");
    blocks.add(code(ReplayCommand.of(summary.header(), signatures.get(0).turn(), clean)));
    if (reproducer) {
      blocks.add(
          "This needs only bash, and repeats the command until it fails. It exits with 1 when it"
              + " has shown the fault.");
      blocks.add(code("./reproduce.sh"));
      if (summary.header().usesGpus()) {
        blocks.add(
            "It uses the first GPU that CUDA shows, so choose one with "
                + say("CUDA_VISIBLE_DEVICES")
                + ". It does not watch for Xids or ECC errors: look for those in dmesg and"
                + " nvidia-smi. For a setting under MPS it starts a daemon of its own and may"
                + " signal busy clients, which can wedge the GPU, so drain that first.");
      }
    } else {
      blocks.add(
          "That scenario has no form that runs without Shakedown, so this bundle has no"
              + " reproducer.");
    }
    if (!leftOut.isEmpty()) {
      blocks.add(
          "The command also names these files, which are not included: "
              + say(String.join(", ", leftOut))
              + ".");
    }
  }

  private void addCommand() {
    blocks.add("## Steps");
    blocks.add(
        "No trial failed, so this bundle has no reproducer. The findings came from this command:");
    blocks.add(code(Formats.shellLine(summary.header().command().stream().map(clean).toList())));
  }

  private String say(String words) {
    return text(clean.apply(words));
  }
}
