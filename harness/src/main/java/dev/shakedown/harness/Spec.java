package dev.shakedown.harness;

import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.nvidia.Gpus;
import dev.shakedown.harness.nvidia.mps.MpsSupportCheck;
import dev.shakedown.harness.ports.Network;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.results.model.AxisKind;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.ScenarioInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a scenario is called, what it varies, what it needs and what it measures. */
public final class Spec {
  private final String name;
  private final String purpose;
  private final List<Axis<?>> axes = new ArrayList<>();
  private final List<Metric> metrics = new ArrayList<>();
  private final Set<Metric> occasional = new HashSet<>();
  private final List<Latency> latencies = new ArrayList<>();
  private final List<Need> needs = new ArrayList<>();
  private final List<SupportCheck> supportChecks = new ArrayList<>();
  private Function<Params, Deadlines> deadlines =
      params -> Deadlines.allowing(Duration.ZERO, Duration.ZERO);
  private final List<Need> validityChecks = new ArrayList<>();
  private final Map<Axis<?>, Predicate<Params>> conditions = new LinkedHashMap<>();
  private final List<OtherDefault> otherDefaults = new ArrayList<>();
  private final Map<String, String> plainValues = new HashMap<>();
  private final Map<String, String> conditionsInWords = new HashMap<>();
  private final Map<String, String> defaultsInWords = new HashMap<>();
  private @Nullable String requirements;
  private Function<Params, GpuUse> gpuUse = params -> GpuUse.NONE;
  private Predicate<Params> disruptive = params -> false;
  private int trials = 5;
  private boolean countsHangs;
  private @Nullable String exhaustedBy;
  private @Nullable String caveat;
  private Predicate<Params> caveatApplies = params -> true;
  private Axis<String> portRange = Network.RANGE;
  private Predicate<Params> takesPorts = params -> false;
  private boolean benchmark;

  /** Something that a point needs of the host. */
  public interface Need {
    /** Why the point cannot run here; empty if it can. */
    Optional<String> skipReason(Params params);
  }

  private record OtherDefault(String axis, Function<Params, String> value) {}

  private Spec(String name, String purpose) {
    this.name = name;
    this.purpose = purpose;
    plainValues.put(Point.PORT_RANGE, Point.HOST_NETWORK);
  }

  /** The purpose is one sentence, for {@code list} and the report. */
  public static Spec named(String name, String purpose) {
    return new Spec(name, purpose);
  }

  public Spec axes(Axis<?>... more) {
    axes.addAll(List.of(more));
    return this;
  }

  /** Every scenario has {@code port_range}, as its last. */
  public List<Axis<?>> axes() {
    return Stream.concat(axes.stream(), Stream.of(portRange)).toList();
  }

  /** Every trial that ends as expected must record each of these. */
  public Spec metrics(Metric... more) {
    metrics.addAll(List.of(more));
    return this;
  }

  /** A trial records each of these only if it gets so far. */
  public Spec metricsIfAny(Metric... more) {
    occasional.addAll(List.of(more));
    return metrics(more);
  }

  public List<Metric> requiredMetrics() {
    return metrics.stream().filter(metric -> !occasional.contains(metric)).toList();
  }

  /** Says that its timings must not be disturbed, so ports are counted only after a failure. */
  public Spec benchmark() {
    benchmark = true;
    return this;
  }

  public boolean isBenchmark() {
    return benchmark;
  }

  /**
   * Runs by default in a private network with so many ephemeral ports. The given points could
   * starve the host of its own, and run there only with {@code --disruptive}.
   */
  public Spec inPrivateNetwork(int ports, Predicate<Params> greedy) {
    portRange = Network.RANGE.byDefault(ports);
    plainValues.remove(Point.PORT_RANGE);
    takesPorts = greedy;
    return this;
  }

  public boolean takesHostsPorts(Params params) {
    return takesPorts.test(params) && !Network.of(params).isPrivate();
  }

  public Spec latencies(Latency... more) {
    latencies.addAll(List.of(more));
    return this;
  }

  /** Says in words what the host must have, such as "a GPU and MPS". It checks nothing. */
  public Spec requirements(String inWords) {
    requirements = inWords;
    return this;
  }

  /** Returns null if the scenario needs nothing that an ordinary Linux host lacks. */
  public @Nullable String requirements() {
    return requirements;
  }

  public Spec needs(Need need) {
    needs.add(need);
    return this;
  }

  /** Adds a need that only trying can settle, which is done when a run is planned. */
  public Spec checksSupport(SupportCheck check) {
    supportChecks.add(check);
    return this;
  }

  /**
   * Adds the {@code gpu} axis, at each point that uses one. A trial's processes then see that GPU
   * alone, and telemetry watches it.
   */
  public Spec onGpu(Function<Params, GpuUse> use) {
    return withGpuAxis(Gpus.AXIS, use);
  }

  /**
   * Is like {@link #onGpu}, but each trial holds a set of GPUs, by default all of them. The
   * function says what a point asks of each one.
   */
  public Spec onGpuSet(Function<Params, GpuUse> use) {
    return withGpuAxis(Gpus.SET_AXIS, use);
  }

  private Spec withGpuAxis(Axis<String> axis, Function<Params, GpuUse> use) {
    gpuUse = use;
    checksSupport(
        (params, stall) ->
            MpsSupportCheck.of(params.host()).check(params, use.apply(params), stall));
    return axisWhen(axis, "on a GPU", params -> !use.apply(params).equals(GpuUse.NONE))
        .needs(params -> Gpus.skipReason(params, use.apply(params)));
  }

  /** Adds an axis that only some points have. The words say which, such as "with MPS". */
  public Spec axisWhen(Axis<?> axis, String inWords, Predicate<Params> applies) {
    conditionsInWords.put(axis.name(), inWords);
    conditions.put(axis, applies);
    return axes(axis);
  }

  /** Gives an axis another default at some points. The words say which, such as "on a GPU". */
  public <T> Spec defaultWhen(Axis<T> axis, T value, String inWords, Predicate<Params> applies) {
    String usual = axis(axis.name()).orElse(axis).defaultsInWords();
    String other = axis.kind().display(axis.format(value));
    return defaultBy(
        axis,
        usual + "; " + other + " " + inWords,
        params -> applies.test(params) ? value : params.value(axis));
  }

  /** Gives an axis that the user leaves out a value that depends on the rest of the point. */
  public <T> Spec defaultBy(Axis<T> axis, String inWords, Function<Params, T> value) {
    defaultsInWords.put(axis.name(), inWords);
    otherDefaults.add(
        new OtherDefault(
            axis.name(),
            params ->
                axis.canonical(params.host(), List.of(axis.format(value.apply(params)))).get(0)));
    return this;
  }

  /**
   * Adds an axis that a point has only if the user gives it, or its default is not the plain one.
   */
  public <T> Spec optional(Axis<T> axis, T plain) {
    plainValues.put(axis.name(), axis.format(plain));
    return axes(axis);
  }

  /** Marks combinations that mean nothing on any host. Beside others, they are never required. */
  public Spec invalidWhen(Need sense) {
    validityChecks.add(sense);
    return this;
  }

  /** Marks the points that can wedge a GPU, which run only with {@code --disruptive}. */
  public Spec disruptiveWhen(Predicate<Params> points) {
    disruptive = points;
    return this;
  }

  /** Says that every trial drives a resource to its limit, which this metric measures. */
  public Spec expectsExhaustionAt(Metric limit) {
    exhaustedBy = limit.name();
    return this;
  }

  /** The default stall and timeout, which should grow with the load that a point makes. */
  public Spec deadlines(Function<Params, Deadlines> byPoint) {
    deadlines = byPoint;
    return this;
  }

  public Function<Params, Deadlines> deadlines() {
    return deadlines;
  }

  /** How many trials each point gets by default. */
  public Spec trials(int count) {
    trials = count;
    return this;
  }

  public int trials() {
    return trials;
  }

  /** Has the report show the hang rate even when nothing hung. */
  public Spec countsHangs() {
    countsHangs = true;
    return this;
  }

  /**
   * Says that high values of the axis drive a resource to its limit, so that this is no failure.
   */
  public Spec expectsExhaustionAlong(Axis<Integer> axis) {
    exhaustedBy = axis.name();
    return this;
  }

  /** What a reader must know before trusting the figures. Every report prints it. */
  public Spec caveat(String sentence) {
    caveat = sentence;
    return this;
  }

  /** The same, in a run that has any of these points. */
  public Spec caveatWhen(Predicate<Params> points, String sentence) {
    caveatApplies = points;
    return caveat(sentence);
  }

  public String name() {
    return name;
  }

  public Optional<Axis<?>> axis(String axisName) {
    return axes().stream().filter(axis -> axis.name().equalsIgnoreCase(axisName)).findFirst();
  }

  /** Why the point cannot run on this host; empty if it can. */
  public Optional<String> skipReason(Params params) {
    return Stream.concat(validityChecks.stream(), needs.stream())
        .flatMap(need -> need.skipReason(params).stream())
        .findFirst()
        .or(() -> Network.of(params).skipReason(params.host()));
  }

  /** For a point that has no {@link #skipReason}. It may start processes on the GPU. */
  public Optional<SupportCheck.Failure> checkSupport(Params params, Duration stall) {
    return supportChecks.stream().flatMap(check -> check.check(params, stall).stream()).findFirst();
  }

  public boolean isInvalid(Params params) {
    return validityChecks.stream().anyMatch(sense -> sense.skipReason(params).isPresent());
  }

  /** Describes the defaults of one of its axes in a way that holds on every host. */
  public String defaultsInWords(Axis<?> axis) {
    return defaultsInWords.getOrDefault(axis.name(), axis.defaultsInWords());
  }

  /** Says which points have the axis, or returns null if all have it. */
  public @Nullable String conditionInWords(Axis<?> axis) {
    return conditionsInWords.get(axis.name());
  }

  public boolean isOptional(String axisName) {
    return plainValues.containsKey(axisName);
  }

  public boolean isDisruptive(Params params) {
    return disruptive.test(params);
  }

  public GpuUse gpuUse(Params params) {
    return gpuUse.apply(params);
  }

  /** The names of the axes that only some points have. */
  public List<String> conditionalAxes() {
    return conditions.keySet().stream().map(Axis::name).toList();
  }

  /**
   * The point with its own defaults for the axes that were not given, and none that does not apply.
   */
  public Params applyDefaults(Params params, Set<String> given) {
    Map<String, String> values = new LinkedHashMap<>(params.canonical());
    otherDefaults.stream()
        .filter(other -> !given.contains(other.axis()))
        .forEach(other -> values.put(other.axis(), other.value().apply(params)));
    plainValues.entrySet().stream()
        .filter(plain -> !given.contains(plain.getKey()))
        .forEach(plain -> values.remove(plain.getKey(), plain.getValue()));
    conditions.entrySet().stream()
        .filter(each -> !each.getValue().test(params))
        .forEach(each -> values.remove(each.getKey().name()));
    return new Params(params.host(), values);
  }

  public Deadlines deadlinesFor(Params params) {
    return deadlines.apply(params);
  }

  public ScenarioInfo info() {
    return info(caveat);
  }

  /** For a run of these points. */
  public ScenarioInfo infoFor(List<Params> points) {
    return info(points.stream().anyMatch(caveatApplies) ? caveat : null);
  }

  private ScenarioInfo info(@Nullable String caveat) {
    Map<String, AxisKind> kinds = new LinkedHashMap<>();
    axes().forEach(axis -> kinds.put(axis.name(), axis.kind()));
    return new ScenarioInfo(
        name,
        purpose,
        caveat,
        kinds,
        List.copyOf(metrics),
        List.copyOf(latencies),
        countsHangs,
        exhaustedBy);
  }
}
