package dev.shakedown.cli.run;

import dev.shakedown.cli.suite.Suites;
import dev.shakedown.harness.ScenarioCatalog;
import dev.shakedown.harness.Spec;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.GpuHealth;
import dev.shakedown.results.model.AxisKind;
import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.text.BadInputException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether more trials, run here and now, belong with those that a run already has. */
public final class ResumeCheck {
  private static final List<String> SAME_HOST =
      List.of(RunHeader.HOST_NAME, "cpu.model", "cpu.usable", "kernel.release");

  private static final Pattern SAME_GPUS =
      Pattern.compile("(driver|cuda)\\.version|gpu\\..*\\.(uuid|allotted)");

  private ResumeCheck() {}

  public static void check(
      RunHeader recorded, ScenarioCatalog catalog, Map<String, String> host, boolean emulated) {
    if (emulated != recorded.emulated()) {
      throw new BadInputException(
          "the run began "
              + (emulated ? "without" : "with")
              + " the emulator; resume it the same way");
    }
    Stream<String> ofSoftware =
        recorded.host().keySet().stream()
            .filter(
                item ->
                    item.matches("(mpi|sanitizer)\\..+\\.version")
                        || (recorded.usesGpus() && SAME_GPUS.matcher(item).matches()));
    for (String item : Stream.concat(SAME_HOST.stream(), ofSoftware).toList()) {
      if (!Objects.equals(recorded.host().get(item), host.get(item))) {
        throw new BadInputException(
            "the run began with "
                + item
                + " "
                + recorded.host().get(item)
                + ", and this host has "
                + host.get(item)
                + "; its trials would mix two systems, so start a new run");
      }
    }
    if (recorded.usesGpus()) {
      refuseNewGpuProblems(recorded, host);
    }
    for (ScenarioInfo then :
        recorded.plan().hunt() == null ? recorded.plan().scenarios() : List.<ScenarioInfo>of()) {
      Spec spec = catalog.get(then.name()).spec();
      ScenarioInfo now = spec.info();
      // A point that an added axis does not apply to is the same as it was.
      if (!commonAxes(now, spec).equals(commonAxes(then, spec))
          || !measurements(now).equals(measurements(then))) {
        throw new BadInputException(
            then.name()
                + " has changed since Shakedown "
                + recorded.version()
                + " began the run; resume it with that version");
      }
    }
  }

  private static void refuseNewGpuProblems(RunHeader recorded, Map<String, String> host) {
    List<Finding> earlier = GpuHealth.of(recorded.host()).failures();
    for (Finding problem : GpuHealth.of(host).allowing(recorded.allowed()).failures()) {
      if (earlier.stream().noneMatch(known -> isSameProblem(known, problem))) {
        throw new BadInputException(
            "a GPU problem has come up since the run began, and its record could not show it;"
                + " start a new run: "
                + problem.text());
      }
    }
  }

  /** The driver's errors are all about the whole node, so only their words tell them apart. */
  private static boolean isSameProblem(Finding one, Finding other) {
    return one.kind() == other.kind()
        && one.subject().equals(other.subject())
        && (one.kind() != FindingKind.DRIVER_ERROR || one.text().equals(other.text()));
  }

  /** Kinds of point that a suite has gained since the run began make no difference. */
  public static boolean samePlan(Plan asked, Plan recorded) {
    Set<List<Object>> kinds =
        recorded.points().stream().map(ResumeCheck::kind).collect(Collectors.toSet());
    boolean builtIn =
        Suites.BUILT_IN.stream()
            .anyMatch(name -> name.equals(asked.suite()) && name.equals(recorded.suite()));
    return asked.points().stream()
            .filter(point -> !builtIn || kinds.contains(kind(point)))
            .toList()
            .equals(recorded.points())
        && essence(asked.hunt()).equals(essence(recorded.hunt()))
        && asked.limits().equals(recorded.limits())
        && Objects.equals(asked.durationNs(), recorded.durationNs());
  }

  private static List<Object> kind(Point point) {
    return List.of(point.scenario(), point.params().keySet());
  }

  /** A hunt that an earlier release began has no crash stacks, though its command is the same. */
  private static List<Object> essence(@Nullable HuntSpec hunt) {
    return hunt == null
        ? List.of()
        : List.of(
            hunt.command(),
            hunt.variables(),
            hunt.directory(),
            hunt.criteria(),
            hunt.stopAtFirst(),
            hunt.hold(),
            hunt.childrenMayCrash(),
            hunt.trialsBefore());
  }

  private static Map<String, AxisKind> commonAxes(ScenarioInfo scenario, Spec spec) {
    Map<String, AxisKind> axes = new HashMap<>(scenario.axes());
    spec.conditionalAxes().forEach(axes::remove);
    axes.keySet().removeIf(spec::isOptional);
    return axes;
  }

  private static List<String> measurements(ScenarioInfo scenario) {
    return Stream.concat(
            scenario.metrics().stream().map(Metric::name),
            scenario.latencies().stream().map(Latency::name))
        .toList();
  }
}
