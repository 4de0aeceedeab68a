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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** Runs {@code scripts/shakedown} as a user would, in a folder of its own. */
final class User {
  static final Path CHECKOUT = Path.of(System.getProperty("shakedown.checkout"));
  static final String SCRIPT = CHECKOUT.resolve("scripts/shakedown").toString();
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  final Path home;
  private final Map<String, String> environment = new HashMap<>();

  /** A command that has ended. */
  record Done(int status, String out, String err) {
    JsonNode json() throws IOException {
      return new ObjectMapper()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .readTree(out);
    }

    JsonNode result() throws IOException {
      assertThat(json().get("results")).hasSize(1);
      return json().at("/results/0");
    }

    Done expect(int expected) {
      assertThat(status).as("exit status of:%n%s%n%s", err, out).isEqualTo(expected);
      return this;
    }
  }

  /** A command that is under way. Closing it kills it, if a failed test has left it running. */
  record Running(Process process, Path out, Path err) implements AutoCloseable {
    Done finish() throws IOException, InterruptedException {
      assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
          .as("ends in time")
          .isTrue();
      return new Done(process.exitValue(), Files.readString(out), Files.readString(err));
    }

    void signal(String name) throws IOException, InterruptedException {
      assertThat(
              new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                  .start()
                  .waitFor())
          .isZero();
    }

    @Override
    public void close() {
      process.destroyForcibly();
    }
  }

  User(Path home) throws IOException {
    this.home = home;
    environment.put("TMPDIR", Files.createDirectories(home.resolve("tmp")).toString());
    environment.put("SHAKEDOWN_TEST_HOME", home.toString());
    environment.put("SHAKEDOWN_CHARTS", "off"); // they take longer than most trials here
    environment.put(
        "SHAKEDOWN_JAVA_OPTIONS", "-XX:-Inline"); // compiling is a third of so short a run
    environment.put("XDG_CACHE_HOME", CHECKOUT.resolve("cli/target/cache").toString());
  }

  User with(String name, String value) {
    environment.put(name, value);
    return this;
  }

  User withCharts() {
    return with("SHAKEDOWN_CHARTS", "on");
  }

  /**
   * The stock runner takes a lock for the whole host, which tests that run side by side would fight
   * over.
   */
  Done jmh(String arguments) throws IOException, InterruptedException {
    return with(
            "JAVA_TOOL_OPTIONS", "-Djava.io.tmpdir=" + Files.createDirectories(home.resolve("jmh")))
        .run("jmh " + arguments);
  }

  /** See {@code faults.c}. */
  User withFault(String fault, String program) {
    return with(
            "LD_PRELOAD",
            CHECKOUT.resolve("native-kernels/target/fixtures/libfaults.so").toString())
        .with("PLANT", fault)
        .with("PLANT_IN", program);
  }

  void writeScript(String name, String body) throws IOException {
    assertThat(
            Files.writeString(home.resolve(name), "#!/bin/sh\n" + body + "\n")
                .toFile()
                .setExecutable(true))
        .isTrue();
  }

  Done run(String arguments) throws IOException, InterruptedException {
    try (Running running = start(arguments)) {
      return running.finish();
    }
  }

  /** The options are those of {@code scripts/emulate}. */
  Done emulate(String options, String arguments) throws IOException, InterruptedException {
    return shell(emulated(options, "\"$SHAKEDOWN\" " + arguments));
  }

  static String emulated(String options, String command) {
    nvidia("nvml");
    return "exec env --default-signal=INT "
        + CHECKOUT.resolve("scripts/emulate")
        + " "
        + options
        + " "
        + command;
  }

  /** The folder of one of NVIDIA's packages. Without it, the test is skipped. */
  static Path nvidia(String part) {
    Path folder = CHECKOUT.resolve(".build/nvidia/" + part);
    assumeTrue(Files.exists(folder.resolve("installed")), "scripts/test installs " + part);
    return folder;
  }

  /** Undoes any ignored SIGINT that the tests inherited, as from a background job. */
  Running start(String arguments) throws IOException {
    return startShell("exec env --default-signal=INT,HUP \"$SHAKEDOWN\" " + arguments);
  }

  Done shell(String script) throws IOException, InterruptedException {
    try (Running running = startShell(script)) {
      return running.finish();
    }
  }

  Running startShell(String script) throws IOException {
    Path out = Files.createTempFile(home, "out", ".txt");
    Path err = Files.createTempFile(home, "err", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder("sh", "-c", script)
            .directory(home.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().keySet().removeIf(name -> name.matches("(CUDA|SLURM)_.*"));
    builder.environment().putAll(environment);
    builder.environment().put("SHAKEDOWN", SCRIPT);
    return new Running(builder.start(), out, err);
  }

  /**
   * Runs a script on a "host" of its own, which is a network with nothing in it. Without one, the
   * test is skipped.
   */
  Done shellInEmptyNetwork(String script) throws IOException, InterruptedException {
    assumeTrue(
        shell("unshare -Urn ip link").status() == 0, "this host allows no namespace, or lacks ip");
    writeScript("host.sh", "ip link set lo up\n" + script);
    return shell("unshare -Urn ./host.sh");
  }

  /** The whole rows of a run's trials.csv, without the heading. */
  List<String> trialRows(String run) throws IOException {
    Path file = home.resolve(run).resolve("trials.csv");
    String text = Files.exists(file) ? Files.readString(file) : "";
    return text.substring(0, text.lastIndexOf('\n') + 1).lines().skip(1).toList();
  }

  /** Every live process that this user's commands started, found by the variable they inherit. */
  List<ProcessHandle> processes() {
    return ProcessHandle.allProcesses()
        .filter(
            process -> {
              try {
                return new String(
                        Files.readAllBytes(Path.of("/proc/" + process.pid() + "/environ")), UTF_8)
                    .contains("SHAKEDOWN_TEST_HOME=" + home + "\0");
              } catch (IOException goneOrAnothers) {
                return false;
              }
            })
        .toList();
  }

  List<ProcessHandle> processesOf(String program) {
    return processes().stream()
        .filter(process -> process.info().command().orElse("").endsWith("/" + program))
        .toList();
  }

  void assertNothingIsLeft() {
    assertThat(processes()).isEmpty();
    assertThat(home.resolve("tmp")).isEmptyDirectory();
  }

  static void await(String what, Callable<Boolean> condition) throws Exception {
    for (long end = System.nanoTime() + PATIENCE.toNanos(); !condition.call(); Thread.sleep(10)) {
      assertThat(System.nanoTime()).as(what).isLessThan(end);
    }
  }
}
