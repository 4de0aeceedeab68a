package dev.shakedown.results.model;

import dev.shakedown.results.text.Display;
import dev.shakedown.results.text.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** The shell command that runs one trial again. */
public final class Replay {
  private Replay() {}

  /** For a hunt it is the user's command, bare, so that it can go under a debugger. */
  public static String of(Plan plan, Turn turn, UnaryOperator<String> eachWord) {
    Point point = plan.points().get(turn.point());
    Hunt hunt = plan.hunt();
    List<String> words = new ArrayList<>();
    if (hunt != null) {
      words.add("env");
      hunt.variablesAt(point, turn).forEach((name, value) -> words.add(name + "=" + value));
      words.addAll(hunt.commandAt(point));
    } else {
      words.addAll(List.of("shakedown", "run", point.scenario()));
      point.params().forEach((axis, value) -> words.addAll(List.of("-p", axis + "=" + value)));
      words.addAll(List.of("--trials", "1", "--seed", Long.toString(turn.seed())));
      words.addAll(List.of("--stall", Durations.format(Duration.ofNanos(point.stallNs()))));
      words.addAll(List.of("--timeout", Durations.format(Duration.ofNanos(point.timeoutNs()))));
    }
    return Display.shellLine(words.stream().map(eachWord).toList());
  }

  public static String of(Plan plan, Turn turn) {
    return of(plan, turn, UnaryOperator.identity());
  }
}
