package dev.shakedown.harness.evidence;

import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.process.TimelineEntry;
import dev.shakedown.results.text.Formats;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Lays what Shakedown, its clients and MPS each did around a fault on one time axis. */
public final class Timeline {
  private static final int MAX_BEFORE = 150;
  private static final int MAX_AFTER = 50;

  private Timeline() {}

  /** Times count from when the fault was found. */
  public static String print(List<TimelineEntry> moments, long faultAt) {
    List<TimelineEntry> sorted =
        moments.stream().sorted(Comparator.comparingLong(TimelineEntry::at)).toList();
    int before = (int) sorted.stream().filter(entry -> entry.at() <= faultAt).count();
    return sorted
        .subList(Math.max(0, before - MAX_BEFORE), Math.min(sorted.size(), before + MAX_AFTER))
        .stream()
        .map(
            entry ->
                String.format(
                    Locale.ROOT,
                    "%+9.3f s %s %-20s %s\n",
                    (entry.at() - faultAt) / 1e9,
                    entry.alarming() ? "!" : " ",
                    entry.who(),
                    Formats.line(entry.what())))
        .collect(joining());
  }
}
