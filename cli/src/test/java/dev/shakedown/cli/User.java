package dev.shakedown.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/**
 * Runs {@code scripts/shakedown} and shell commands as a user would, in a home folder of its own.
 * Shell commands find the launcher in {@code $SHAKEDOWN}.
 */
final class User {
  /** Only a broken test waits this long. */
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  final Path home;
  private final Map<String, String> environment = new HashMap<>();
  private final List<String> wrapper = new ArrayList<>();

  /** A command that has ended, with its exit status and its output. */
  record Done(int status, String out, String err) {
    JsonNode json() throws IOException {
      return JSON.readTree(out);
    }

    /** Returns the result of the run's only point. */
    JsonNode result() throws IOException {
      JsonNode results = json().get("results");
      assertThat(results).hasSize(1);
      return results.get(0);
    }

    /** Asserts the exit status. */
    Done expect(int expectedStatus) {
      assertThat(status).as("exit status of:%n%s%n%s", err, out).isEqualTo(expectedStatus);
      return this;
    }
  }

  /** A command that is still running. Closing it kills it, in case its test has failed. */
  record Running(Process process, Path out, Path err) implements AutoCloseable {
    Done finish() throws IOException, InterruptedException {
      boolean ended = process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
      assertThat(ended).as("the command ends in time").isTrue();
      return new Done(process.exitValue(), Files.readString(out), Files.readString(err));
    }

    void signal(String name) throws IOException, InterruptedException {
      Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
      assertThat(kill.waitFor()).isZero();
    }

    @Override
    public void close() {
      process.destroyForcibly();
    }
  }

  User(Path home) throws IOException {
    this.home = home;
    with("SHAKEDOWN", Checkout.file("scripts/shakedown"));
    with("SHAKEDOWN_TEST_HOME", home);
    with("TMPDIR", Files.createDirectories(home.resolve("tmp")));
    // All tests share the compiled MPI ranks.
    with("XDG_CACHE_HOME", Checkout.file("cli/target/cache"));
    // Charts and the JIT compiler take longer than most trials here.
    with("SHAKEDOWN_CHARTS", "off");
    with("SHAKEDOWN_JAVA_OPTIONS", "-XX:-Inline");
  }

  /** Sets an environment variable for all later commands. */
  User with(String name, Object value) {
    environment.put(name, value.toString());
    return this;
  }

  User withCharts() {
    return with("SHAKEDOWN_CHARTS", "on");
  }

  /** Plants one of the faults of {@code faults.c} in every process of the given program. */
  User withFault(String fault, String program) {
    return with("LD_PRELOAD", Checkout.fixture("libfaults.so"))
        .with("PLANT", fault)
        .with("PLANT_IN", program);
  }

  /** Lets Open MPI run as root, with more ranks than cores, and over loopback. */
  User withOpenMpiSettings() {
    return with("OMPI_ALLOW_RUN_AS_ROOT", "1")
        .with("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
        .with("OMPI_MCA_rmaps_base_oversubscribe", "1")
        .with("OMPI_MCA_pml", "ob1")
        .with("OMPI_MCA_btl_tcp_if_include", "lo")
        .with("OMPI_MCA_oob_tcp_if_include", "lo");
  }

  /** Hides the host's NVIDIA kernel driver, if it has one, from all later commands. */
  User withoutGpu() throws IOException, InterruptedException {
    if (Files.exists(Path.of("/proc/driver/nvidia"))) {
      assumeUserNamespaces();
      wrapper.add(Checkout.shellFixture("without-gpu").toString());
    }
    return this;
  }

  /** Skips the test unless the shell command succeeds. */
  void assumeSucceeds(String command, String skipReason) throws IOException, InterruptedException {
    assumeTrue(shell(command).status() == 0, skipReason);
  }

  void assumeInstalled(String program) throws IOException, InterruptedException {
    assumeSucceeds("command -v " + program, program + " is not installed");
  }

  void assumeUserNamespaces() throws IOException, InterruptedException {
    assumeSucceeds(
        "unshare -Urmpf --mount-proc mount -t tmpfs none tmp",
        "this host allows no user namespace");
  }

  Path write(String name, String text) throws IOException {
    return Files.writeString(home.resolve(name), text);
  }

  void writeScript(String name, String body) throws IOException {
    Path script = write(name, "#!/bin/sh\n" + body + "\n");
    assertThat(script.toFile().setExecutable(true)).isTrue();
  }

  /** Runs Shakedown with these arguments, which the shell splits. */
  Done run(String arguments) throws IOException, InterruptedException {
    try (Running running = start(arguments)) {
      return running.finish();
    }
  }

  /** Starts Shakedown with SIGINT and SIGHUP enabled, even if the tests run in the background. */
  Running start(String arguments) throws IOException {
    return startShell("exec env --default-signal=INT,HUP \"$SHAKEDOWN\" " + arguments);
  }

  /** Runs JMH's own runner. Its lock is in the temporary folder, so each test gets its own. */
  Done jmh(String arguments) throws IOException, InterruptedException {
    Path lockFolder = Files.createDirectories(home.resolve("jmh"));
    return with("JAVA_TOOL_OPTIONS", "-Djava.io.tmpdir=" + lockFolder).run("jmh " + arguments);
  }

  /** Runs Shakedown on emulated GPUs. The options are those of {@code scripts/emulate}. */
  Done emulate(String options, String arguments) throws IOException, InterruptedException {
    return shell(emulated(options, "\"$SHAKEDOWN\" " + arguments));
  }

  /** Returns a shell line that runs any command on emulated GPUs. */
  static String emulated(String options, String command) {
    Checkout.nvidiaPackage("nvml");
    return "exec env --default-signal=INT %s %s %s"
        .formatted(Checkout.file("scripts/emulate"), options, command);
  }

  Done shell(String script) throws IOException, InterruptedException {
    try (Running running = startShell(script)) {
      return running.finish();
    }
  }

  Running startShell(String script) throws IOException {
    Path out = Files.createTempFile(home, "out", ".txt");
    Path err = Files.createTempFile(home, "err", ".txt");
    List<String> command = new ArrayList<>(wrapper);
    command.addAll(List.of("sh", "-c", script));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(home.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().keySet().removeIf(name -> name.matches("(CUDA|SLURM)_.*"));
    builder.environment().putAll(environment);
    return new Running(builder.start(), out, err);
  }

  /** Runs a script in a new network namespace, where no other process uses a port. */
  Done shellInEmptyNetwork(String script) throws IOException, InterruptedException {
    assumeSucceeds("unshare -Urn ip link", "this host allows no network namespace, or lacks ip");
    writeScript("host.sh", "ip link set lo up\n" + script);
    return shell("unshare -Urn ./host.sh");
  }

  /** Runs a script on the login node of a real Slurm cluster, whose nodes are n1 to n4. */
  Done shellInSlurmCluster(String script) throws IOException, InterruptedException {
    assumeSucceeds(
        "[ $(id -u) = 0 ] && PATH=$PATH:/usr/sbin && command -v slurmctld && unshare -nmp true",
        "Slurm needs root and namespaces; scripts/test installs it");
    writeScript("login.sh", script);
    return shell("exec " + Checkout.shellFixture("slurm") + " ./login.sh");
  }

  /** Makes a bundle of the run in {@code run}, and unpacks it as {@code shakedown-bundle}. */
  void unpackBundle() throws IOException, InterruptedException {
    shell("\"$SHAKEDOWN\" bundle run && tar xzf run/bundle.tar.gz").expect(0);
  }

  /** Returns the complete rows of a run's trials.csv, without the heading. */
  List<String> trialRows(String run) throws IOException {
    Path file = home.resolve(run).resolve("trials.csv");
    if (!Files.exists(file)) {
      return List.of();
    }
    String text = Files.readString(file);
    String completeLines = text.substring(0, text.lastIndexOf('\n') + 1);
    return completeLines.lines().skip(1).toList();
  }

  /** Returns every live process that this user's commands have started. */
  List<ProcessHandle> processes() {
    return ProcessHandle.allProcesses().filter(this::owns).toList();
  }

  List<ProcessHandle> processesOf(String program) {
    return processes().stream()
        .filter(process -> process.info().command().orElse("").endsWith("/" + program))
        .toList();
  }

  private boolean owns(ProcessHandle process) {
    try {
      byte[] variables = Files.readAllBytes(Path.of("/proc/" + process.pid() + "/environ"));
      return new String(variables, UTF_8).contains("SHAKEDOWN_TEST_HOME=" + home + "\0");
    } catch (IOException endedOrNotOurs) {
      return false;
    }
  }

  void awaitNoProcesses() throws Exception {
    await("every process to end", () -> processes().isEmpty());
  }

  void assertNothingIsLeft() {
    assertThat(processes()).isEmpty();
    assertThat(home.resolve("tmp")).isEmptyDirectory();
  }

  static void await(String what, Callable<Boolean> condition) throws Exception {
    long deadlineNs = System.nanoTime() + TIMEOUT.toNanos();
    while (!condition.call()) {
      assertThat(System.nanoTime()).as("waiting for " + what).isLessThan(deadlineNs);
      Thread.sleep(50);
    }
  }
}
