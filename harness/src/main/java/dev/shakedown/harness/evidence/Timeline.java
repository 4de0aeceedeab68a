package dev.shakedown.harness.evidence;

import dev.shakedown.harness.process.TimelineEntry;
import dev.shakedown.results.text.Formats;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Prints what Shakedown, its clients and MPS did around a fault, in order of time. */
public final class Timeline {
  private static final int MAX_BEFORE = 150;
  private static final int MAX_AFTER = 50;

  private Timeline() {}

  /** The printed times count from when the fault was found. */
  public static String print(List<TimelineEntry> entries, long faultAtNs) {
    List<TimelineEntry> sorted =
        entries.stream().sorted(Comparator.comparingLong(TimelineEntry::atNs)).toList();
    int before = (int) sorted.stream().filter(entry -> entry.atNs() <= faultAtNs).count();
    int from = Math.max(0, before - MAX_BEFORE);
    int to = Math.min(sorted.size(), before + MAX_AFTER);
    StringBuilder text = new StringBuilder();
    for (TimelineEntry entry : sorted.subList(from, to)) {
      double seconds = (entry.atNs() - faultAtNs) / 1e9;
      String mark = entry.isFault() ? "!" : " ";
      text.append(
          String.format(
              Locale.ROOT,
              "%+9.3f s %s %-20s %s\n",
              seconds,
              mark,
              entry.source(),
              Formats.line(entry.text())));
    }
    return text.toString();
  }
}
