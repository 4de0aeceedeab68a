package dev.shakedown.results.compare;

import dev.shakedown.results.digest.HostEffect;
import dev.shakedown.results.digest.PointLabels;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.text.Formats;
import java.util.List;

/** Says where the host's load left a comparison open, and where that load is not known. */
final class HostFindings {
  private static final int MAX_NAMED = 3;
  private static final String LOAD = "the host's load";

  private HostFindings() {}

  static Findings of(RunSet base, RunSet next, HostEffect effect, List<ComparisonRow> rows) {
    Findings.Builder findings = new Findings.Builder();
    PointLabels labels = new PointLabels(rows.stream().map(ComparisonRow::pointKey).toList());
    List<String> open =
        rows.stream()
            .filter(row -> row.gating() && row.hostMoved())
            .map(row -> labels.of(row.pointKey()) + " " + row.metric())
            .toList();
    if (!open.isEmpty()) {
      findings.add(
          NotChecked.required(
              Formats.firstFew(open, MAX_NAMED, ", "),
              "the host's load moved, by enough to cause or to hide a regression: "
                  + effect.describe("BASE", "NEW")
                  + ". Run both sides again while the host is quiet, or run each three times, in"
                  + " turn"));
    }
    boolean baseLacks = lacksLoad(base);
    boolean nextLacks = lacksLoad(next);
    if (baseLacks || nextLacks) {
      String side = baseLacks ? "BASE" : "NEW";
      findings.add(
          NotChecked.optional(
              LOAD,
              "it was not recorded during "
                  + (baseLacks && nextLacks ? "either side" : side)
                  + ", so a busy host could cause or hide a difference"));
    } else if (!effect.comparesSpeed()) {
      findings.add(
          NotChecked.optional(
              "the host's speed",
              "the nodes, the processor, the kernel or the tools differ, so any change in the"
                  + " host's speed counts as part of the change under test"));
    }
    return findings.build();
  }

  private static boolean lacksLoad(RunSet side) {
    return side.runs().stream().map(RunDigest::load).anyMatch(load -> load == null);
  }
}
