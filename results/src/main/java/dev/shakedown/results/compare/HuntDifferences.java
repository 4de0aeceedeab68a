package dev.shakedown.results.compare;

import dev.shakedown.results.digest.HostFacts;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.text.Formats;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Keeps hunts of different commands, variables or criteria from passing unnoticed. */
final class HuntDifferences {
  private static final int MAX_NAMED = 3;

  private HuntDifferences() {}

  /** Hunts that differ within one side count too, since their trials would be pooled. */
  static Findings of(RunSet base, RunSet next, boolean intended) {
    List<Map<String, String>> hunts =
        Stream.concat(base.runs().stream(), next.runs().stream())
            .map(RunDigest::facts)
            .filter(facts -> facts.keySet().stream().anyMatch(HostFacts.Category.HUNT::includes))
            .toList();
    List<String> changes =
        hunts.stream()
            .flatMap(facts -> HostFacts.changesBetween(hunts.get(0), facts).stream())
            .filter(change -> HostFacts.Category.HUNT.includes(change.item()))
            .map(HostFacts.Change::format)
            .distinct()
            .toList();
    if (changes.isEmpty()) {
      return Findings.NONE;
    }
    String text = "the hunts differ: " + Formats.firstFew(changes, MAX_NAMED, "; ");
    Findings.Builder findings = new Findings.Builder();
    if (intended) {
      findings.add(Finding.warning(FindingKind.INVENTORY_DIFFERS, "", text).withNextStep(""));
    } else {
      findings.add(
          NotChecked.required(
              "the same command on both sides",
              text + ". If that is the change to test, add " + ComparisonResult.DIFFERENT_HUNTS));
    }
    return findings.build();
  }
}
