package dev.shakedown.cli.run;

import dev.shakedown.harness.host.TuningVariables;
import dev.shakedown.results.folder.Conditions;
import dev.shakedown.results.folder.FleetFolder;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.secret.Placeholder;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Refuses to resume a run or a fleet whose variables, programs or input files have changed. */
public final class ChangedConditions {
  private static final String VARIABLE_ITEM = "env.";
  private static final int MAX_NAMED = 10;

  private ChangedConditions() {}

  /** Returns the present conditions of a plan that has its real secrets. */
  public static Conditions now(Plan plan) {
    return new Conditions(plan, relevant(TuningVariables.in(System.getenv()), plan));
  }

  /** Returns the conditions with which the run goes on. */
  public static Conditions refuseIn(RunFolder run, Plan plan) {
    Conditions now = now(plan);
    Optional<Conditions.Saved> earlier = Conditions.savedIn(run.path());
    if (earlier.isPresent()) {
      refuse("run", changes(earlier.get(), now, Set.of()));
      now.continueFrom(earlier.get());
      return now;
    }
    Map<String, String> inventory = new HashMap<>();
    run.header()
        .host()
        .forEach(
            (item, value) -> {
              if (item.startsWith(VARIABLE_ITEM)) {
                inventory.put(
                    item.substring(VARIABLE_ITEM.length()), Placeholder.withoutNames(value));
              }
            });
    refuse(
        "run",
        TuningVariables.changes(
            relevant(TuningVariables.in(inventory), plan),
            TuningVariables.inventoried(now.variables())));
    return now;
  }

  /** A node that has not begun would inherit this shell's variables, and could not tell. */
  public static void refuseIn(FleetFolder fleet, List<String> nodes, Plan plan) {
    Optional<Conditions.Saved> earlier = Conditions.savedIn(fleet.jobs());
    if (earlier.isPresent()) {
      Set<String> rewritten = new HashSet<>();
      for (String node : nodes) {
        Conditions.savedIn(fleet.runOf(node)).ifPresent(run -> rewritten.addAll(run.rewritten()));
      }
      refuse("fleet", changes(earlier.get(), now(plan), rewritten));
    }
  }

  /** The inherited value does not matter where the hunt sets the variable itself. */
  private static Map<String, String> relevant(Map<String, String> variables, Plan plan) {
    if (plan.hunt() != null) {
      variables.keySet().removeAll(plan.hunt().variables().keySet());
    }
    return variables;
  }

  private static List<String> changes(
      Conditions.Saved earlier, Conditions now, Set<String> rewritten) {
    List<String> changes =
        new ArrayList<>(TuningVariables.changes(earlier.variables(), now.variables()));
    changes.addAll(now.changedFiles(earlier, rewritten));
    return changes;
  }

  private static void refuse(String what, List<String> changes) {
    if (!changes.isEmpty()) {
      throw new BadInputException(
          "cannot resume, because the trials would mix two setups: "
              + Formats.firstFew(changes, MAX_NAMED, "; ")
              + ". Put that back as it was when the "
              + what
              + " began, or start a new "
              + what);
    }
  }
}
