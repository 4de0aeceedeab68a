package dev.shakedown.cli.hardware;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.nvidia.GpuAxis;
import dev.shakedown.harness.nvidia.sanitizer.Sanitizer;
import dev.shakedown.harness.plan.ScenarioCatalog;
import dev.shakedown.harness.plan.ScenarioDefinition;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the steps of {@code check-hardware}. Each step is a command of its own, so that neither a
 * driver that hangs nor a bug in Shakedown can stop the others.
 */
public final class HardwareCheck {
  static final String RUN_FOLDER = "run";

  private static final String DOCTOR = "doctor";

  /** This is shorter than a run's default, so that a hang is recorded within the step's time. */
  private static final String STALL = "24s";

  /** One call may start eight GPUs, but a hang must still show within doctor's time. */
  private static final String DOCTOR_STALL = "55s";

  /** One n-body step may take this long at the measured speed. */
  private static final double MAX_NBODY_STEP_SECONDS = 0.25;

  private static final int MIN_BODIES = 1024;

  /** The monitor also keeps the driver loaded, which saves time if persistence mode is off. */
  private static final List<String> MONITOR =
      List.of(
          "nvidia-smi",
          "--query-gpu=timestamp,index,pstate,clocks.sm,clocks.mem,power.draw,temperature.gpu,memory.used,pcie.link.gen.current,pcie.link.width.current,clocks_throttle_reasons.active",
          "--format=csv",
          "--loop=1");

  /**
   * What the user asked for.
   *
   * @param scenarios empty for all of them
   * @param allowed the kinds of finding that the site accepts
   * @param sanitizer the absolute path of compute-sanitizer; null for the one on the PATH
   */
  public record Request(
      Path archive,
      Duration timeLimit,
      List<String> scenarios,
      List<String> allowed,
      @Nullable Path sanitizer) {}

  private final Host host;
  private final Request request;
  private final Cancellation cancellation;
  private final StepRunner steps;

  private HardwareCheck(Host host, Request request, Cancellation cancellation, StepRunner steps) {
    this.host = host;
    this.request = request;
    this.cancellation = cancellation;
    this.steps = steps;
  }

  /** Runs the check, and passes {@code progress} a line for each step that ends. */
  public static CheckResult run(
      Host host, Request request, Cancellation cancellation, Consumer<String> progress)
      throws IOException {
    List<SuiteEntry> all = SuiteEntry.all();
    List<String> known = all.stream().map(SuiteEntry::name).distinct().toList();
    for (String name : request.scenarios()) {
      if (!known.contains(name)) {
        throw BadInputException.unknown("scenario of the hardware check", name, known);
      }
    }
    try (StepRunner steps =
        new StepRunner(
            request.archive(), request.timeLimit(), host.clock(), cancellation, progress)) {
      HardwareCheck check = new HardwareCheck(host, request, cancellation, steps);
      check.runSteps(check.choose(all));
      return steps.writeArchive();
    }
  }

  /**
   * Returns how many bodies suit a GPU of this speed. It is a power of two, so that identical hosts
   * get the same work.
   */
  static int maxBodies(double interactionsPerSecond) {
    int bodies = (int) Math.sqrt(interactionsPerSecond * MAX_NBODY_STEP_SECONDS);
    return Math.max(MIN_BODIES, Integer.highestOneBit(bodies));
  }

  private List<SuiteEntry> choose(List<SuiteEntry> all) {
    steps.addNotChecked(
        NotChecked.optional(
            "killing a busy MPS client or the MPS server",
            "it can hang a GPU, so it needs 'shakedown run --disruptive'"));
    List<SuiteEntry> chosen = new ArrayList<>();
    for (SuiteEntry entry : all) {
      if (request.scenarios().isEmpty() || request.scenarios().contains(entry.name())) {
        chosen.add(entry);
      } else {
        steps.addNotChecked(NotChecked.optional(entry.name(), "other scenarios were named"));
      }
    }
    return chosen;
  }

  private void runSteps(List<SuiteEntry> entries) throws IOException {
    List<String> names = new ArrayList<>(List.of("the host before the check", DOCTOR));
    entries.forEach(entry -> names.add(entry.title()));
    names.add("the host after the check");
    steps.setPendingSteps(names);
    steps.writeArchive();

    describeHost();
    StepOutput doctor =
        runShakedown(steps.nextFolder(DOCTOR), DOCTOR, "--stall", DOCTOR_STALL).orElse(null);
    if (doctor != null && doctor.emulated()) {
      steps.markEmulated();
    }
    List<String> gpus = doctor == null ? List.of() : doctor.usableGpus();
    if (gpus.isEmpty() && doctor != null && doctor.verdict() == Verdict.PASS) {
      steps.setPendingSteps(List.of());
      steps.addNotChecked(
          NotChecked.required("every GPU scenario", "no NVIDIA GPU is available to this process"));
      return;
    }
    if (gpus.size() > 1) {
      steps.addNotChecked(
          NotChecked.optional(
              "GPUs other than GPU " + gpus.get(0),
              "only the steps with gpu=all use them; 'shakedown run gpu' tests each of them"
                  + " fully"));
    }
    runScenarios(entries, gpus);
    describeHost();
  }

  private void runScenarios(List<SuiteEntry> entries, List<String> gpus) throws IOException {
    Map<String, String> defaults = new HashMap<>();
    if (!gpus.isEmpty()) {
      defaults.put(GpuAxis.SINGLE.name(), gpus.get(0));
    }
    if (request.sanitizer() != null) {
      defaults.put(Sanitizer.AXIS.name(), request.sanitizer().toString());
    }
    if (host.tools().find(MONITOR.get(0)).isPresent() && !cancellation.isRequested()) {
      steps.startInBackground("monitor", MONITOR);
    }
    ScenarioCatalog catalog = ScenarioCatalog.load();
    double bestSpeed = 0;
    for (SuiteEntry entry : entries) {
      if (cancellation.isRequested()) {
        return;
      }
      Path folder = Files.createDirectories(steps.nextFolder(entry.name()));
      ScenarioDefinition definition = catalog.get(entry.name());
      SuiteEntry fitted = entry.fitted(host, definition, defaults, maxBodies(bestSpeed));
      Files.writeString(folder.resolve("suite.toml"), fitted.asSuite());
      Optional<StepOutput> result =
          runShakedown(folder, "run", "suite.toml", "--out", RUN_FOLDER, "--stall", STALL);
      if (result.isPresent()) {
        bestSpeed = Math.max(bestSpeed, result.get().interactionsPerSecond());
      }
    }
  }

  private void describeHost() throws IOException {
    try (InputStream input =
        requireNonNull(HardwareCheck.class.getResourceAsStream("describe-host.sh"))) {
      String script = new String(input.readAllBytes(), UTF_8);
      steps.runNext(steps.nextFolder("host"), List.of("bash", "-c", script), false);
    }
  }

  private Optional<StepOutput> runShakedown(Path folder, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(requireNonNull(System.getProperty("shakedown.launcher")));
    command.addAll(List.of(arguments));
    command.add("--json");
    request.allowed().forEach(kind -> command.add("--allow=" + kind));
    steps.runNext(folder, command, true);
    return StepOutput.read(folder.resolve(StepProcess.OUTPUT));
  }
}
