package dev.shakedown.results.digest;

import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * How much of a difference between two sets of runs the host could explain. It is a bound and no
 * correction: a figure may not depend on the host at all, so a verdict must hold either way.
 */
public final class HostEffect {
  /** The kernel's own work for a run counts as another's, and takes up to so many CPUs. */
  private static final double FREE_CPUS = 0.05;

  /** The kernel rounds its times, by up to this much in a run. */
  private static final double ROUNDING_SECONDS = 0.04;

  /** Two equal loads do not have equal effects, but can differ by this share of them. */
  private static final double UNEQUAL_EFFECTS = 0.33;

  /** How long a process may wait for a CPU that another has. */
  private static final double TIME_SLICE_NS = 3e6;

  /** From this share of the free CPUs, others can delay the median as well as the tail. */
  private static final double CROWDED = 0.25;

  /** The copy's time differs by this much on a quiet host, as its pages fall in the caches. */
  private static final double MEMORY_NOISE = 0.15;

  /** A host that is faster by less than this does not keep a figure from passing. */
  private static final double SLIGHTLY_FASTER = 0.07;

  /** A hunt that uses this many times more CPU slows the control that runs beside it. */
  private static final double HUNGRIER = 1.25;

  /** A change in one of these can slow the control itself, and must not be excused by that. */
  private static final Pattern MOVES_THE_CONTROL =
      Pattern.compile("(cpu|kernel|os|memory|jvm|shakedown)\\..*");

  private static final Set<String> UNITS_WITHOUT_TIME = Set.of(Metric.COUNT, "clients", "B");

  private final List<HostLoad> before;
  private final List<HostLoad> after;
  private final boolean oneRunEach;
  private final boolean speedIsComparable;

  /** The smaller of the two sides', so that a hungrier job does not widen its own allowance. */
  private final double ownCpus;

  /**
   * By how much the host may have made the later runs look worse, and better. Each is the logarithm
   * of a ratio, which for a small one is about its share.
   */
  public record Allowance(double worse, double better) {
    public static final Allowance NONE = new Allowance(0, 0);
  }

  private HostEffect(List<RunDigest> earlier, List<RunDigest> later, boolean withSpeed) {
    before = loads(earlier);
    after = loads(later);
    oneRunEach = earlier.size() == 1 && later.size() == 1;
    speedIsComparable =
        withSpeed
            && hasSpeed(before)
            && hasSpeed(after)
            && nodes(earlier).equals(nodes(later))
            && HostFacts.changesBetween(HostFacts.of(earlier), HostFacts.of(later)).stream()
                .noneMatch(change -> MOVES_THE_CONTROL.matcher(change.item()).matches());
    if (before.isEmpty() || after.isEmpty()) {
      ownCpus = mean(before, HostLoad::ownCpus) + mean(after, HostLoad::ownCpus);
    } else {
      ownCpus = Math.min(mean(before, HostLoad::ownCpus), mean(after, HostLoad::ownCpus));
    }
  }

  /**
   * Runs that have no record of the load are left out, and a side of only those counts as quiet.
   */
  public static HostEffect between(List<RunDigest> earlier, List<RunDigest> later) {
    return new HostEffect(earlier, later, true);
  }

  /** The same where the node itself is under test, so that its own speed excuses nothing. */
  public static HostEffect ofBackgroundLoad(List<RunDigest> earlier, List<RunDigest> later) {
    return new HostEffect(earlier, later, false);
  }

  /** The value is the smaller of the two that are compared, in the gauge's unit. */
  public Allowance allowanceFor(PointKey pointKey, Measure measure, double value) {
    if (UNITS_WITHOUT_TIME.contains(measure.unit())) {
      return Allowance.NONE;
    }
    double earlier = mean(before, load -> slowdown(load, measure, value));
    double later = mean(after, load -> slowdown(load, measure, value));
    // Load can also speed a figure up, by keeping a CPU awake, so this counts in both directions.
    double load = Math.abs(later - earlier);
    if (oneRunEach) { // several runs show for themselves how far equal loads differ
      load += UNEQUAL_EFFECTS * Math.min(earlier, later);
    }
    boolean ofHunt = pointKey.scenario().equals(HuntSpec.SCENARIO);
    double slower = ofHunt ? slowerForAHunt() : slower();
    return new Allowance(load + Math.max(0, slower), load + Math.max(0, -slower - SLIGHTLY_FASTER));
  }

  /** Whether any run on either side has a record of the load. */
  public boolean isKnown() {
    return !before.isEmpty() || !after.isEmpty();
  }

  /** False across nodes, and if the processor, the kernel or the tools changed. */
  public boolean comparesSpeed() {
    return speedIsComparable;
  }

  /** Says what was measured, with these names for the two sides. */
  public String describe(String earlier, String later) {
    List<String> clauses = new ArrayList<>();
    if (before.stream().anyMatch(HostEffect::hasOthers)
        || after.stream().anyMatch(HostEffect::hasOthers)) {
      clauses.add(
          "other processes used " + cpusIn(before, earlier) + " and " + cpusIn(after, later));
    }
    double stolenBefore = mean(before, HostLoad::stolenShare);
    double stolenAfter = mean(after, HostLoad::stolenShare);
    if (Math.max(stolenBefore, stolenAfter) >= 0.005) {
      clauses.add(
          String.format(
              Locale.ROOT,
              "the hypervisor took %.1f%% of the CPU time during %s and %.1f%% during %s",
              100 * stolenBefore,
              earlier,
              100 * stolenAfter,
              later));
    }
    if (speedIsComparable) {
      String change = Formats.change(Math.expm1(slower()));
      clauses.add(
          "the time of a fixed task changed by " + change + " from " + earlier + " to " + later);
    }
    return clauses.isEmpty() ? "other processes left the CPUs free" : String.join("; ", clauses);
  }

  /** The most that the load of one run can have slowed this figure. */
  private double slowdown(HostLoad load, Measure measure, double value) {
    double others = othersIn(load);
    // A job on every CPU waits for its slowest thread, so what counts is the room that it leaves.
    double crowding = others / Math.max(1, load.cpus() - ownCpus);
    double slowdown = Math.max(crowding, losing(others / load.cpus())) + losing(load.stolenShare());
    if (measure.unit().equals(Formats.NANOS) && value > 0) {
      double waits = measure.role() == Measure.Role.TAIL ? 100 * crowding : crowding - CROWDED;
      slowdown += Math.max(0, Math.min(1, waits)) * Math.log1p(TIME_SLICE_NS / value);
    }
    return slowdown;
  }

  /** The slowdown from losing this share of the CPU time. */
  private static double losing(double share) {
    return -Math.log1p(-Math.min(share, 0.99));
  }

  /** By how much the control was slower in the later runs; negative if it was faster. */
  private double slower() {
    if (!speedIsComparable) {
      return 0;
    }
    double compute = logRatio(HostLoad::computeNs);
    double memory = logRatio(HostLoad::memoryNs);
    memory = Math.signum(memory) * Math.max(0, Math.abs(memory) - MEMORY_NOISE);
    return Math.abs(memory) > Math.abs(compute) ? memory : compute;
  }

  /** The control runs beside a hunt's trials, so the side that uses more CPU may have slowed it. */
  private double slowerForAHunt() {
    double slower = slower();
    double ownOfSlowerSide = mean(slower > 0 ? after : before, HostLoad::ownCpus);
    if (ownOfSlowerSide > HUNGRIER * ownCpus) {
      return 0;
    }
    // Its figure is the whole trial, of which the CPU's speed moves only the part that computes.
    return Math.min(1, ownCpus) * slower;
  }

  /** 0 if a side never timed it. */
  private double logRatio(ToDoubleFunction<HostLoad> time) {
    ToDoubleFunction<HostLoad> log = load -> Math.log(time.applyAsDouble(load));
    double ratio = mean(after, log) - mean(before, log);
    return Double.isFinite(ratio) ? ratio : 0;
  }

  private static double othersIn(HostLoad load) {
    return Math.max(0, load.otherCpus() - FREE_CPUS - ROUNDING_SECONDS / load.seconds());
  }

  private static boolean hasOthers(HostLoad load) {
    return othersIn(load) > 0;
  }

  private static String cpusIn(List<HostLoad> loads, String side) {
    if (loads.isEmpty()) {
      return "an unknown number during " + side;
    }
    return String.format(
        Locale.ROOT,
        "%.2f of %.0f CPUs during %s",
        mean(loads, HostLoad::otherCpus),
        mean(loads, HostLoad::cpus),
        side);
  }

  private static boolean hasSpeed(List<HostLoad> loads) {
    return !loads.isEmpty() && loads.stream().allMatch(load -> load.computeNs() > 0);
  }

  private static List<HostLoad> loads(List<RunDigest> runs) {
    return runs.stream().map(RunDigest::load).filter(Objects::nonNull).toList();
  }

  private static Set<String> nodes(List<RunDigest> runs) {
    return runs.stream().map(RunDigest::node).collect(Collectors.toSet());
  }

  private static double mean(List<HostLoad> loads, ToDoubleFunction<HostLoad> value) {
    return loads.stream().mapToDouble(value).average().orElse(0);
  }
}
