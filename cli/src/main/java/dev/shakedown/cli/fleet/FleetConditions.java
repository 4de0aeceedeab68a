package dev.shakedown.cli.fleet;

import dev.shakedown.cli.run.ChangedConditions;
import dev.shakedown.cli.run.RecordedSecrets;
import dev.shakedown.cli.run.ResumeCheck;
import dev.shakedown.results.folder.Conditions;
import dev.shakedown.results.folder.FleetFolder;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.secret.SecretFields;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Checks the secrets, variables and files that a fleet's jobs take from the submitting shell. */
public final class FleetConditions {
  /** Each node of a fleet's run makes its own plan, and checks the files that it names. */
  private static final Plan NO_FILES = new Plan(null, null, List.of(), List.of(), List.of(), null);

  private FleetConditions() {}

  public static Conditions ofNew(FleetPlan fleetPlan) {
    return ChangedConditions.now(planWithSecrets(fleetPlan, RecordedSecrets.TYPE_THEM));
  }

  /**
   * A fleet with no job left needs nothing. The links may be measured under other variables, since
   * each try at them is a run of its own.
   */
  public static void checkResumed(FleetPlan fleetPlan, FleetFolder folder) {
    Set<String> jobsLeft = new Fleet(fleetPlan, folder).scripts().keySet();
    if (jobsLeft.isEmpty()) {
      return;
    }
    Plan plan = planWithSecrets(fleetPlan, RecordedSecrets.REPEAT_THE_COMMAND);
    if (fleetPlan.nodes().stream().anyMatch(jobsLeft::contains)) {
      ChangedConditions.refuseIn(folder, fleetPlan.nodes(), plan);
    }
  }

  /** Whether the work differs only in its secrets, which the jobs then take from the new one. */
  public static boolean isRepeatOf(FleetPlan.Workload recorded, FleetPlan.Workload asked) {
    Map<String, String> typed =
        RecordedSecrets.typedAgain(recorded, asked, FleetPlan.Workload.class);
    ProcessSecrets.learn(known -> known.withNamed(typed));
    FleetPlan.Workload filled = SecretFields.of(recorded, FleetPlan.Workload.class).fill(typed);
    boolean sameHunt =
        (asked.hunt() == null || filled.hunt() == null)
            ? Objects.equals(asked.hunt(), filled.hunt())
            : ResumeCheck.samePlan(asked.hunt(), filled.hunt());
    return sameHunt
        && asked.options().equals(filled.options())
        && asked.operands().equals(filled.operands())
        && Objects.equals(asked.suiteText(), filled.suiteText());
  }

  private static Plan planWithSecrets(FleetPlan fleetPlan, String remedy) {
    Map<String, String> values =
        RecordedSecrets.require(fleetPlan.secretNames(), ProcessSecrets.get(), remedy);
    Plan hunt = fleetPlan.work().hunt();
    return hunt == null ? NO_FILES : SecretFields.of(hunt, Plan.class).fill(values);
  }
}
