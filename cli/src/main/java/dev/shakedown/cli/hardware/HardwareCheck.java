package dev.shakedown.cli.hardware;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.ScenarioCatalog;
import dev.shakedown.harness.gpu.Gpus;
import dev.shakedown.harness.host.HostInventory;
import dev.shakedown.harness.host.Tool;
import dev.shakedown.harness.nvidia.sanitizer.Sanitizer;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Exit;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.FileErrors;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes the steps of the check in turn. Each is a command of its own, so that neither a driver that
 * hangs nor a fault in Shakedown can stop the others. The file is written anew after each.
 */
public final class HardwareCheck {
  static final String RUN_FOLDER = "run";

  private static final String DOCTOR = "doctor";

  /** Shorter than a run's usual stall, so that a hang is recorded within the step's turn. */
  private static final String STALL = "24s";

  /** One call may start eight GPUs, and a hang must still show within the turn of doctor. */
  private static final String DOCTOR_STALL = "55s";

  /** How long one n-body step may take, at the speed that has been measured. */
  private static final double STEP_SECONDS = 0.25;

  private static final int MIN_BODIES = 1024;

  private static final Duration MAX_FOR_FACTS = Duration.ofSeconds(25);

  /** The end of a step's turn is kept for its command to write its report after SIGTERM. */
  private static final Duration FOR_ENDING = Duration.ofSeconds(3);

  /** It also keeps the driver loaded, which saves every step that wait without persistence mode. */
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
   * @param sanitizer the absolute path of compute-sanitizer; null for the usual one
   */
  public record Request(
      Path file,
      Duration time,
      List<String> scenarios,
      List<String> allowed,
      @Nullable Path sanitizer) {}

  /** A step that has had its turn. Its command may still be ending. */
  private record FinishedStep(
      String name,
      Path folder,
      StepProcess process,
      Duration took,
      @Nullable String cutOff,
      boolean judged) {}

  private final Request request;
  private final Cancellation cancellation;
  private final Consumer<String> progress;
  private final Supervisor supervisor;
  private final Path work;
  private final CheckFile file;
  private final long began = System.nanoTime();
  private final List<FinishedStep> taken = new ArrayList<>();
  private final List<StepProcess> processes = new ArrayList<>();
  private final List<String> waiting = new ArrayList<>();
  private final List<NotChecked> beyondSteps = new ArrayList<>();
  private boolean emulated;

  private HardwareCheck(Request request, Cancellation cancellation, Consumer<String> progress)
      throws IOException {
    this.request = request;
    this.cancellation = cancellation;
    this.progress = progress;
    supervisor = Supervisor.open();
    // The warden removes this folder when the JVM has gone, however that comes about.
    work = supervisor.sharedFolder("check");
    file = new CheckFile(request.file(), work, CheckFile.MAX_BYTES, ProcessSecrets::hideIn);
  }

  /** The listener gets a line for each step that ends. */
  public static CheckResult run(
      Request request, Cancellation cancellation, Consumer<String> progress) throws IOException {
    List<SuiteEntry> all = SuiteEntry.all();
    List<String> known = all.stream().map(SuiteEntry::name).distinct().toList();
    for (String name : request.scenarios()) {
      if (!known.contains(name)) {
        throw BadInputException.unknown("scenario of the hardware check", name, known);
      }
    }
    HardwareCheck check = new HardwareCheck(request, cancellation, progress);
    try {
      check.takeSteps(check.choose(all));
      return check.file.write(check.result());
    } finally {
      check.leave();
    }
  }

  private List<SuiteEntry> choose(List<SuiteEntry> all) {
    beyondSteps.add(
        NotChecked.optional(
            "killing a busy MPS client or the MPS server",
            "it can wedge a GPU, so it needs 'shakedown run --disruptive'"));
    List<SuiteEntry> chosen = new ArrayList<>();
    for (SuiteEntry entry : all) {
      if (request.scenarios().isEmpty() || request.scenarios().contains(entry.name())) {
        chosen.add(entry);
      } else {
        beyondSteps.add(NotChecked.optional(entry.name(), "other scenarios were named"));
      }
    }
    return chosen;
  }

  private void takeSteps(List<SuiteEntry> entries) throws IOException {
    waiting.add("the host before the check");
    waiting.add(DOCTOR);
    entries.forEach(entry -> waiting.add(entry.title()));
    waiting.add("the host after the check");
    file.write(result());

    describeHost();
    Optional<StepResult> doctor = runShakedown(nextFolder(DOCTOR), DOCTOR, "--stall", DOCTOR_STALL);
    emulated = doctor.map(StepResult::emulated).orElse(false);
    List<String> gpus = doctor.map(StepResult::allottedGpus).orElse(List.of());
    if (gpus.isEmpty() && doctor.isPresent() && doctor.get().verdict() == Verdict.PASS) {
      waiting.clear();
      beyondSteps.add(
          NotChecked.required("every GPU scenario", "no NVIDIA GPU is allotted to this process"));
      return;
    }
    if (gpus.size() > 1) {
      beyondSteps.add(
          NotChecked.optional(
              "GPUs other than GPU " + gpus.get(0),
              "they get only the steps with gpu=all; 'shakedown run gpu' gives each the rest"));
    }
    runScenarios(entries, gpus);
    describeHost();
  }

  private void runScenarios(List<SuiteEntry> entries, List<String> gpus) throws IOException {
    Map<String, String> axes = new HashMap<>();
    if (!gpus.isEmpty()) {
      axes.put(Gpus.AXIS.name(), gpus.get(0));
    }
    if (request.sanitizer() != null) {
      axes.put(Sanitizer.AXIS.name(), request.sanitizer().toString());
    }
    if (Tool.find(MONITOR.get(0)).isPresent() && !cancellation.happened()) {
      processes.add(new StepProcess(supervisor, work.resolve("monitor"), MONITOR));
    }
    ScenarioCatalog catalog = ScenarioCatalog.load();
    double speed = 0;
    for (int i = 0; i < entries.size() && !cancellation.happened(); i++) {
      SuiteEntry entry = entries.get(i);
      Path folder = Files.createDirectories(nextFolder(entry.name()));
      Files.writeString(
          folder.resolve("suite.toml"),
          entry.fitted(catalog.get(entry.name()).spec(), axes, mostBodies(speed)).asSuite());
      Optional<StepResult> result =
          runShakedown(folder, "run", "suite.toml", "--out", RUN_FOLDER, "--stall", STALL);
      speed = Math.max(speed, result.map(StepResult::speed).orElse(0.0));
    }
  }

  /**
   * A power of two, so that like hosts get the same work. The speed is in interactions a second.
   */
  static int mostBodies(double speed) {
    return Math.max(MIN_BODIES, Integer.highestOneBit((int) Math.sqrt(speed * STEP_SECONDS)));
  }

  private void describeHost() throws IOException {
    try (InputStream script =
        requireNonNull(HardwareCheck.class.getResourceAsStream("describe-host.sh"))) {
      take(
          nextFolder("host"),
          List.of("bash", "-c", new String(script.readAllBytes(), UTF_8)),
          false);
    }
  }

  private Optional<StepResult> runShakedown(Path folder, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(requireNonNull(System.getProperty("shakedown.launcher")));
    command.addAll(List.of(arguments));
    command.add("--json");
    request.allowed().forEach(kind -> command.add("--allow=" + kind));
    take(folder, command, true);
    return StepResult.read(folder.resolve(StepProcess.OUTPUT));
  }

  private Path nextFolder(String name) {
    return work.resolve(String.format("%02d-%s", taken.size() + 1, name));
  }

  /** Gives the first step that is waiting its turn. */
  private void take(Path folder, List<String> command, boolean judged) throws IOException {
    if (cancellation.happened()) {
      return;
    }
    Duration start = elapsed();
    Duration turn = new TimeBudget(request.time()).turn(start, waiting.size());
    if (!judged) {
      turn = Collections.min(List.of(turn, MAX_FOR_FACTS));
    }
    Duration forEnding = Collections.min(List.of(FOR_ENDING, turn.dividedBy(4)));
    StepProcess process = new StepProcess(supervisor, folder, command);
    processes.add(process);
    String cutOff = null;
    if (!process.exitsWithin(turn.minus(forEnding), cancellation)) {
      cutOff =
          cancellation.happened()
              ? "the check was interrupted"
              : "it did not finish in its turn of " + Formats.elapsed(turn);
      process.stopsWithin(forEnding);
    }
    FinishedStep step =
        new FinishedStep(
            waiting.remove(0), folder, process, elapsed().minus(start), cutOff, judged);
    taken.add(step);
    progress.accept(CheckResult.lineOf(judge(step)));
    try {
      file.write(result());
    } catch (IOException e) {
      progress.accept("  cannot write " + request.file() + " now: " + FileErrors.explain(e));
    }
  }

  /** A command that was cut off may print its result later, so every step is judged afresh. */
  private CheckResult result() {
    List<NotChecked> unchecked = new ArrayList<>(beyondSteps);
    if (!waiting.isEmpty()) {
      unchecked.add(
          NotChecked.required(String.join(", ", waiting), "the check was stopped before its turn"));
    }
    return CheckResult.of(
        HostInventory.hostName(),
        emulated,
        elapsed(),
        taken.stream().map(HardwareCheck::judge).toList(),
        unchecked);
  }

  private static Step judge(FinishedStep step) {
    Integer status =
        step.process.exit().filter(exit -> exit.signal() == 0).map(Exit::status).orElse(null);
    StepJudge judge =
        new StepJudge(
            step.name, String.valueOf(step.folder.getFileName()), step.took, step.cutOff, status);
    if (!step.judged) {
      return judge.ofFacts();
    }
    return judge.of(StepResult.read(step.folder.resolve(StepProcess.OUTPUT)).orElse(null));
  }

  /** The warden outlives the JVM for as long as any command needs to end in good order. */
  private void leave() throws IOException {
    Duration end = elapsed().plus(FOR_ENDING);
    boolean allGone = true;
    for (StepProcess process : processes) {
      allGone &= process.stopsWithin(end.minus(elapsed()));
    }
    if (allGone) {
      supervisor.close();
    } else {
      progress.accept("  some processes of the check are still ending, and are being supervised");
    }
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - began);
  }
}
