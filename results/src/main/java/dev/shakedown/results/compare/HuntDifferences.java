package dev.shakedown.results.compare;

import dev.shakedown.results.digest.HostFacts;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.text.Formats;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps a comparison from passing if its hunts ran different commands, variables or criteria,
 * unless the user says that this is intended.
 */
final class HuntDifferences {
  private static final int MAX_NAMED = 3;

  private HuntDifferences() {}

  /** Hunts that differ within one side count too, since their trials would be pooled. */
  static Findings of(RunSet base, RunSet next, boolean intended) {
    List<HostFacts> hunts =
        Stream.concat(base.runs().stream(), next.runs().stream())
            .map(RunDigest::facts)
            .filter(
                facts ->
                    facts.valuesByItem().keySet().stream()
                        .anyMatch(HostFacts.Category.HUNT::includes))
            .toList();
    Set<String> changes = new LinkedHashSet<>();
    for (HostFacts hunt : hunts) {
      for (HostFacts.Change change : hunts.get(0).changesTo(hunt)) {
        if (HostFacts.Category.HUNT.includes(change.item())) {
          changes.add(change.format());
        }
      }
    }
    if (changes.isEmpty()) {
      return Findings.NONE;
    }
    String text =
        "The hunts differ (" + Formats.firstFew(List.copyOf(changes), MAX_NAMED, "; ") + ").";
    Findings.Builder findings = new Findings.Builder();
    if (intended) {
      findings.add(Finding.warning(FindingKind.INVENTORY_DIFFERS, "", text).withNextStep(""));
    } else {
      String advice =
          " If that is the change that you are testing, add "
              + ComparisonResult.DIFFERENT_HUNTS
              + ".";
      findings.add(NotChecked.required("the hunt settings", text + advice));
    }
    return findings.build();
  }
}
