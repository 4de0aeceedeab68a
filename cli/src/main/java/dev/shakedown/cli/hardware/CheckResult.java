package dev.shakedown.cli.hardware;

import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.finding.ReportLine;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * The verdict of the whole check.
 *
 * @param leftOut what did not fit in the archive
 */
public record CheckResult(
    Verdict verdict,
    boolean emulated,
    List<Finding> findings,
    List<NotChecked> notChecked,
    String host,
    long elapsedNs,
    List<Step> steps,
    List<String> leftOut) {

  /** Every step that loads the GPU finds these again, with slightly different numbers. */
  private static final Set<FindingKind> RECURRING =
      Set.of(
          FindingKind.THERMAL_SLOWDOWN,
          FindingKind.POWER_BRAKE,
          FindingKind.HARDWARE_SLOWDOWN,
          FindingKind.SLOW_LINK,
          FindingKind.NARROW_LINK);

  /** {@code outsideSteps} lists what no step was meant to check. */
  static CheckResult of(
      String host,
      boolean emulated,
      Duration elapsed,
      List<Step> steps,
      List<NotChecked> outsideSteps) {
    Findings.Builder all = new Findings.Builder();
    Set<List<Object>> seen = new HashSet<>();
    Verdict verdict = Verdict.PASS;
    for (Step step : steps) {
      for (Finding finding : step.findings().found()) {
        List<Object> key = List.of(finding.kind(), finding.subject(), finding.severity());
        boolean isRepeat = RECURRING.contains(finding.kind()) && !seen.add(key);
        if (!isRepeat) {
          all.add(finding);
        }
      }
      step.findings().notChecked().forEach(all::add);
      step.gaps().stream()
          .filter(item -> steps.stream().noneMatch(other -> other.fillsGapOf(step, item)))
          .forEach(all::add);
      verdict = verdict.worst(verdictOf(step.state()));
    }
    outsideSteps.forEach(all::add);
    Findings findings = all.build().on(host);
    return new CheckResult(
        verdict.worst(Verdict.of(findings)),
        emulated,
        findings.found(),
        findings.notChecked(),
        host,
        elapsed.toNanos(),
        steps,
        List.of());
  }

  private static Verdict verdictOf(Step.State state) {
    return switch (state) {
      case FAIL -> Verdict.FAIL;
      case INCONCLUSIVE, ERROR -> Verdict.INCONCLUSIVE;
      case PASS, SKIPPED, RECORDED -> Verdict.PASS;
    };
  }

  CheckResult leavingOut(List<String> files) {
    return new CheckResult(verdict, emulated, findings, notChecked, host, elapsedNs, steps, files);
  }

  /** Returns whether Shakedown itself failed in any step. */
  public boolean hasErrors() {
    return steps.stream().anyMatch(step -> step.state() == Step.State.ERROR);
  }

  public String text() {
    StringBuilder text = new StringBuilder(verdict.toString().toUpperCase(Locale.ROOT));
    text.append(": the hardware check of ").append(Formats.line(host));
    text.append(emulated ? ", on emulated hardware, took " : " took ");
    text.append(Formats.elapsed(Duration.ofNanos(elapsedNs))).append(".\n");
    for (ReportLine line : ReportLine.of(new Findings(findings, notChecked), host)) {
      text.append("  ").append(Formats.line(line.format())).append('\n');
    }
    text.append('\n');
    steps.forEach(step -> text.append(lineOf(step)).append('\n'));
    if (!leftOut.isEmpty()) {
      text.append("\nLeft out of the archive:\n");
      leftOut.forEach(file -> text.append("  ").append(Formats.line(file)).append('\n'));
    }
    return text.toString();
  }

  static String lineOf(Step step) {
    return String.format("  %-13s%6.1f s  %s", step.state(), step.durationNs() / 1e9, step.name());
  }
}
