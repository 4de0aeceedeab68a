package dev.shakedown.results.digest;

import dev.shakedown.results.folder.Conditions;
import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.secret.Placeholder;
import dev.shakedown.results.text.Durations;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;

/** What a hunt ran and how it judged that, as items of {@link HostFacts}. */
public final class HuntFacts {
  private static final String PREFIX = "hunt.";

  private HuntFacts() {}

  /** Whether two hunts that differ in this item ask different questions. */
  public static boolean defines(String item) {
    return item.startsWith(PREFIX);
  }

  /** Running the same command on a rebuilt program is the usual test, so these are only shown. */
  static void addFiles(Conditions.Saved saved, BiConsumer<String, String> add) {
    saved
        .checksums()
        .forEach(
            (word, checksum) -> {
              if (!saved.rewritten().contains(word)) {
                add.accept("checksum of " + word, checksum);
              }
            });
  }

  static void addAll(HuntSpec hunt, List<Point> points, BiConsumer<String, String> add) {
    add.accept(PREFIX + "command", Placeholder.withoutNames(Formats.shellLine(hunt.command())));
    hunt.variables()
        .forEach(
            (name, value) ->
                add.accept(
                    PREFIX + "env." + name, Placeholder.withoutNames(Formats.shellWord(value))));
    hunt.criteria().okExits().forEach(status -> add.accept(PREFIX + "ok_exit", status.toString()));
    hunt.criteria().failOn().forEach(text -> add.accept(PREFIX + "fail_on", text));
    hunt.criteria().expect().forEach(text -> add.accept(PREFIX + "expect", text));
    for (Point point : points) {
      add.accept(PREFIX + "stall", Durations.format(Duration.ofNanos(point.stallNs())));
      add.accept(PREFIX + "timeout", Durations.format(Duration.ofNanos(point.timeoutNs())));
    }
    if (!hunt.crashStacks()) {
      add.accept(PREFIX + "no_preload", "yes");
    }
    if (hunt.childrenMayCrash()) {
      add.accept(PREFIX + "children_may_crash", "yes");
    }
    // CI gives each build a folder of its own, so this is shown and decides nothing.
    add.accept("directory", hunt.directory());
  }
}
