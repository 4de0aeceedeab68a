package dev.shakedown.results.summary;

import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.GpuEvidence;
import dev.shakedown.results.finding.GpuHealth;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.text.Formats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a run shows beside the outcomes and figures of its points: the state of its GPUs, and what
 * it left out. Every verdict across runs carries these on.
 */
final class RunConditions {
  private final RunHeader header;
  private final List<PointResult> results;
  private final Findings.Builder findings = new Findings.Builder();

  private RunConditions(RunHeader header, List<PointResult> results) {
    this.header = header;
    this.results = results;
  }

  /** The results are in the order of the plan's points. */
  static Findings of(RunHeader header, List<PointResult> results, GpuEvidence telemetry) {
    RunConditions conditions = new RunConditions(header, results);
    if (header.usesGpus()) {
      conditions.findings.addAll(GpuHealth.of(header.host()));
    }
    conditions.findings.addAll(telemetry.findings());
    conditions.addGpuFlags();
    conditions.addLimitsWithoutAPoint();
    conditions.addUnseenCrashes();
    SkippedPoints.of(results).stream()
        .filter(item -> !item.required())
        .forEach(conditions.findings::add);
    return conditions.findings.build().allowing(header.allowed());
  }

  private void addGpuFlags() {
    record Doubt(String gpu, ResultWarning.Kind kind, String text) {}
    Map<Doubt, Long> trials = new LinkedHashMap<>();
    for (PointResult result : results) {
      String gpu = result.params().getOrDefault(RunHeader.GPU, "");
      for (ResultWarning warning : result.flags()) {
        trials.merge(new Doubt(gpu, warning.kind(), warning.text()), warning.trials(), Long::sum);
      }
    }
    trials.forEach(
        (doubt, count) -> {
          String text = Formats.count(count, "trial") + " " + doubt.text;
          if (doubt.kind == ResultWarning.Kind.UNWATCHED) {
            findings.add(
                NotChecked.unwatched("the health of GPU " + doubt.gpu + " under load", text));
          } else if (doubt.kind == ResultWarning.Kind.FOREIGN_PROCESS) {
            findings.add(
                Finding.warning(FindingKind.FOREIGN_PROCESS, "", text)
                    .about(Finding.gpuSubject(doubt.gpu)));
          }
        });
  }

  private void addUnseenCrashes() {
    HuntSpec hunt = header.plan().hunt();
    if (hunt == null) {
      return;
    }
    String what = "crashes of the processes that the command starts";
    if (hunt.childrenMayCrash()) {
      findings.add(NotChecked.optional(what, "--children-may-crash excuses them"));
    } else if (!hunt.crashStacks()) {
      findings.add(
          NotChecked.optional(
              what,
              "with --no-preload, only those are seen that a shell reports or that outlive their"
                  + " parent"));
    }
  }

  private void addLimitsWithoutAPoint() {
    for (Limit limit : header.plan().limits()) {
      if (header.plan().points().stream().noneMatch(limit::appliesTo)) {
        findings.add(
            NotChecked.required(
                "the limit on " + limit.scenario() + " " + limit.metric(),
                "the -p options left no point that it applies to, so it was never measured"));
      }
    }
  }
}
