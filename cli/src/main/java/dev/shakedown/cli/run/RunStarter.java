package dev.shakedown.cli.run;

import dev.shakedown.cli.options.OutputOptions;
import dev.shakedown.cli.options.RunOptions;
import dev.shakedown.cli.options.Version;
import dev.shakedown.cli.suite.DisruptiveGuard;
import dev.shakedown.harness.ScenarioCatalog;
import dev.shakedown.harness.host.HostInventory;
import dev.shakedown.harness.mpi.MpiInstallation;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.harness.nvidia.sanitizer.Sanitizer;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.GpuHealth;
import dev.shakedown.results.folder.Conditions;
import dev.shakedown.results.folder.FleetFolder;
import dev.shakedown.results.folder.FolderNames;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.folder.RunWriter;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.secret.Placeholder;
import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.secret.SecretValues;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.text.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts a new run or resumes an old one, for {@code run} and {@code hunt} alike. */
public final class RunStarter {

  private final RunOptions options;
  private final List<String> allowed;
  private final OutputOptions output;

  public RunStarter(RunOptions options, List<String> allowed, OutputOptions output) {
    this.allowed = allowed;
    this.options = options;
    this.output = output;
  }

  /** Returns the exit status. {@code planGiven} is whether the command's own arguments say any. */
  public int run(boolean planGiven, Supplier<Plan> plan) throws IOException {
    if (Stream.of(options.out, options.resume).anyMatch(Path.of("")::equals)) {
      throw new BadInputException("the run folder's name is empty; is a shell variable unset?");
    }
    Optional.ofNullable(options.overrides().stall()).ifPresent(GpuInventory::allow);
    if (options.resume == null) {
      return start(plan.get());
    }
    if (FleetFolder.isFleet(options.resume)) {
      throw new BadInputException(
          options.resume + " is a fleet's; finish it with 'shakedown fleet --resume'");
    }
    RunFolder run = RunFolder.open(options.resume);
    return resume(run, planGiven || !options.overrides().isEmpty() ? plan.get() : null);
  }

  /** The plan has placeholders if a fleet gave it, or if its command was copied from a report. */
  private int start(Plan asked) throws IOException {
    Plan plan = RecordedSecrets.filled(asked, ProcessSecrets.get(), RecordedSecrets.TYPE_THEM);
    RunHeader header = newHeader(asked);
    warnOfGpus(header);
    return new RunSession(output, plan)
        .run(
            runProgress ->
                RunWriter.create(
                    options.out == null ? newFolder(header) : options.out,
                    header,
                    ChangedConditions.now(plan)));
  }

  /** The repeated plan is null if the command gives none. */
  private int resume(RunFolder run, @Nullable Plan repeated) throws IOException {
    SecretValues secrets = run.secrets();
    if (repeated != null) {
      secrets =
          secrets.withNamed(RecordedSecrets.typedAgain(run.header().plan(), repeated, Plan.class));
    }
    refuseOtherOptions(run.header(), repeated, secrets);
    if (Summary.of(run).state() == RunState.COMPLETE) {
      output.warn(run.path() + " is already complete");
      return RunReporter.of(run, output, false);
    }
    MpiInstallation.lookFor(run.header().host().keySet());
    Sanitizer.lookFor(run.header().host().keySet());
    ResumeCheck.check(
        run.header(),
        ScenarioCatalog.load(),
        HostInventory.take(),
        GpuInventory.ofHost().emulated());
    if (!options.disruptive
        && DisruptiveGuard.hasDisruptivePoint(run.header().plan(), ScenarioCatalog.load())) {
      throw new BadInputException(
          "this run has points that can wedge a GPU or take the host's ports; to resume it, add"
              + " --disruptive");
    }
    Plan plan =
        RecordedSecrets.filled(run.header().plan(), secrets, RecordedSecrets.REPEAT_THE_COMMAND);
    Conditions conditions = ChangedConditions.refuseIn(run, plan);
    return new RunSession(output, plan)
        .run(runProgress -> RunWriter.resume(run, conditions, runProgress::add));
  }

  private RunHeader newHeader(Plan plan) {
    String now = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
    return new RunHeader(
        RunHeader.FORMAT,
        Version.NUMBER,
        output.typedWithSecrets(),
        options.seedOrRandom(),
        options.labels(),
        now,
        null,
        RunState.RUNNING,
        GpuInventory.ofHost().emulated(),
        true,
        HostInventory.take(),
        plan,
        List.of(),
        allowed);
  }

  /** The report says the same, but a user would rather know before the trials than after. */
  private void warnOfGpus(RunHeader header) {
    Findings health = GpuHealth.of(header.host());
    for (Finding finding : header.usesGpus() ? health.found() : health.failures()) {
      output.warn(finding.text());
    }
  }

  private static Path newFolder(RunHeader header) throws IOException {
    return FolderNames.fresh(
        Path.of("runs"),
        Instant.parse(header.started()),
        header.hostName().replaceAll("\\..*|[^\\w-]", ""));
  }

  /** A script may repeat its whole command with --resume for --out, but not change the run. */
  private void refuseOtherOptions(
      RunHeader recorded, @Nullable Plan repeated, SecretValues secrets) {
    if (options.out != null) {
      throw new BadInputException("give --out or --resume, not both");
    }
    Long seed = options.seed();
    boolean samePlan =
        repeated == null
            || ResumeCheck.samePlan(
                RecordedSecrets.filledAsFarAsKnown(repeated, secrets),
                RecordedSecrets.filledAsFarAsKnown(recorded.plan(), secrets));
    if (!samePlan
        || (seed != null && seed != recorded.seed())
        || !recorded.allowed().containsAll(allowed)
        || !hasLabels(recorded)) {
      throw new BadInputException(
          "--resume finishes the run as it was planned, and these options differ; leave them out");
    }
  }

  /** A label whose secret was not recorded cannot be compared. */
  private boolean hasLabels(RunHeader recorded) {
    for (Map.Entry<String, String> label : options.labels().entrySet()) {
      String value = recorded.labels().get(label.getKey());
      if (value == null || !(value.equals(label.getValue()) || Placeholder.isIn(value))) {
        return false;
      }
    }
    return true;
  }
}
