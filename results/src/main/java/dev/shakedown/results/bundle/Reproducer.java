package dev.shakedown.results.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.FaultFields;
import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.SuccessCriteria;
import dev.shakedown.results.summary.FailureGroup;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.ReplayCommand;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes {@code reproduce.sh}: the settings of the points that failed, then a fixed loop. */
final class Reproducer {
  private static final String MARKER = "# @SETTINGS@\n";

  private static final int MAX_SYMPTOMS = 3;
  private static final int MIN_TRIALS = 20;

  private Reproducer() {}

  static String of(
      RunHeader header, Map<PointResult, ReproducerSpec> recipes, UnaryOperator<String> clean)
      throws IOException {
    Plan plan = header.plan();
    SuccessCriteria criteria =
        plan.hunt() == null ? SuccessCriteria.EXIT_ZERO : plan.hunt().criteria();
    List<String> lines = new ArrayList<>();
    lines.add("seed=" + header.seed());
    lines.add(array("ok_exits", criteria.okExits().stream().map(String::valueOf)));
    lines.add(array("fail_on", criteria.failOn().stream().map(clean)));
    lines.add(array("expect", criteria.expect().stream().map(clean)));
    lines.add(array("inherited", ReplayCommand.tuning(header).map(clean)));
    lines.add("watch_children=" + (mustWatchChildren(plan.hunt(), recipes.keySet()) ? 1 : 0));
    lines.add("settings=" + recipes.size());
    int number = 0;
    for (Map.Entry<PointResult, ReproducerSpec> entry : recipes.entrySet()) {
      lines.add("\nsetting_" + ++number + "() {");
      setting(plan, entry.getKey(), entry.getValue(), clean)
          .forEach(line -> lines.add("  " + line));
      lines.add("}");
    }
    try (InputStream template =
        requireNonNull(Reproducer.class.getResourceAsStream("reproduce.sh"))) {
      return new String(template.readAllBytes(), UTF_8)
          .replace(MARKER, String.join("\n", lines) + "\n");
    }
  }

  /** A recorded crash may have been that of a child, which the command's status does not show. */
  private static boolean mustWatchChildren(
      @Nullable HuntSpec hunt, Collection<PointResult> results) {
    return hunt != null
        && !hunt.childrenMayCrash()
        && results.stream()
            .flatMap(result -> result.signatures().stream())
            .anyMatch(signature -> signature.outcome() == Outcome.CRASHED);
  }

  private static List<String> setting(
      Plan plan, PointResult result, ReproducerSpec spec, UnaryOperator<String> clean) {
    Point point = plan.points().get(result.signatures().get(0).turn().point());
    // Five times the trials between failures miss one less than once in a hundred.
    long trials =
        Math.max(MIN_TRIALS, (long) Math.ceil(5 / requireNonNull(result.failureRate()).value()));
    return List.of(
        "title="
            + Formats.shellWord(clean.apply(point.scenario() + " " + Point.format(point.params()))),
        array("program", spec.command().stream().map(clean)),
        array(
            "variables",
            spec.variables().entrySet().stream()
                .map(each -> clean.apply(each.getKey() + "=" + each.getValue()))),
        array(
            "failed_before",
            result.signatures().stream().map(each -> Integer.toString(each.turn().round()))),
        array("kinds", result.signatures().stream().map(Reproducer::kind).distinct()),
        array(
            "symptoms",
            result.signatures().stream()
                .limit(MAX_SYMPTOMS)
                .map(each -> clean.apply(each.outcome() + ": " + each.text()))),
        "port_range="
            + Optional.ofNullable(plan.hunt()).flatMap(hunt -> hunt.portRangeAt(point)).orElse(0),
        "network="
            + Formats.shellWord(
                plan.hunt() == null || spec.files().isEmpty()
                    ? ""
                    : clean.apply(spec.files().get(0).toString())),
        "trials=" + trials,
        "concurrency=" + plan.concurrencyOf(point),
        "stall_ms=" + TimeUnit.NANOSECONDS.toMillis(point.stallNs()),
        "timeout_ms=" + TimeUnit.NANOSECONDS.toMillis(point.timeoutNs()));
  }

  /** A shell pattern for how the script's own account of this fault begins. */
  private static String kind(FailureGroup group) {
    FaultFields fault = group.fault();
    return switch (group.outcome()) {
      case CRASHED -> "failed: signal";
      case FAILED -> kindOfFailure(fault);
      case WRONG -> "failed: status 1.";
      case EXHAUSTED ->
          fault.endedAs() == Outcome.HUNG || fault.endedAs() == Outcome.SLOW
              ? fault.endedAs().toString()
              : "failed";
      default -> group.outcome().toString();
    };
  }

  private static String kindOfFailure(FaultFields fault) {
    if (!HuntSpec.ROLE.equals(fault.role())) {
      return "failed";
    }
    return fault.cause() == Cause.EXITED ? "failed: *status " + fault.code() + "." : "failed: it";
  }

  private static String array(String name, Stream<String> words) {
    return name + "=(" + Formats.shellLine(words.toList()) + ")";
  }
}
