package dev.shakedown.results.compare;

import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Judges every ordered pair of the runs that {@code scripts/measure-compare} has made. */
public final class RealPairs {
  private static final Margins DEFAULTS = new Margins(0.05, 0.02, false);

  private RealPairs() {}

  public static void main(String[] arguments) {
    for (String job : List.of("restart", "hunt")) {
      Path folder = Path.of(arguments[0], job);
      List<RunDigest> quiet = runs(folder, "quiet");
      List<RunDigest> loaded = runs(folder, "one", "two", "bursts", "memory");
      List<RunDigest> unchanged = Stream.concat(quiet.stream(), loaded.stream()).toList();
      judge(job + ", quiet and quiet", quiet, quiet);
      judgeScaled(job, quiet);
      judge(job + ", any load and any load", unchanged, unchanged);
      for (String plant : List.of("spin", "sleep", "hungry")) {
        judge(job + ", quiet and " + plant, quiet, runs(folder, plant));
      }
      judge(job + ", loaded and any slowdown", loaded, runs(folder, "spin", "sleep", "hungry"));
    }
  }

  private static List<RunDigest> runs(Path folder, String... conditions) {
    List<Path> made = Stream.of(conditions).map(folder::resolve).filter(Files::exists).toList();
    return made.isEmpty() ? List.of() : RunSet.of(made, true).runs();
  }

  private static void judge(String title, List<RunDigest> bases, List<RunDigest> candidates) {
    List<Verdict> verdicts = new ArrayList<>();
    double logRatios = 0;
    for (RunDigest base : bases) {
      for (RunDigest next : candidates) {
        if (!base.folder().equals(next.folder())) {
          ComparisonResult comparison = ComparisonResult.of(alone(base), alone(next), DEFAULTS);
          verdicts.add(comparison.verdict());
          logRatios += Math.log(comparison.rows().get(0).ratio());
        }
      }
    }
    if (!verdicts.isEmpty()) {
      System.out.printf(
          "%s: %s, with a mean change of %s: %s%n",
          title,
          Formats.count(verdicts.size(), "pair"),
          Formats.change(Math.expm1(logRatios / verdicts.size())),
          Formats.counts(verdicts.stream()));
    }
  }

  /** A planted delay is never exactly 20%, so this shows what an exact one would give. */
  private static void judgeScaled(String job, List<RunDigest> quiet) {
    int caught = 0;
    for (RunDigest base : quiet) {
      for (RunDigest next : quiet) {
        ComparisonRow row = ComparisonResult.of(alone(base), alone(next), DEFAULTS).rows().get(0);
        boolean regressed = 1.2 * row.low() > (1 + DEFAULTS.metrics()) * row.host().high();
        if (regressed && !base.folder().equals(next.folder())) {
          caught++;
        }
      }
    }
    System.out.printf(
        "%s, the same pairs with NEW's times multiplied by 1.2: %d fail%n", job, caught);
  }

  private static RunSet alone(RunDigest run) {
    return new RunSet(List.of(run), List.of());
  }
}
