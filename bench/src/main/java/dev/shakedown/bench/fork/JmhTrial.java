package dev.shakedown.bench.fork;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;

/** Starts a {@link JmhFork} and waits for it. JMH's own forks would escape the supervisor. */
public final class JmhTrial {
  /** Pairs meet at the end of each iteration, which is when one that is stuck shows. */
  private static final Duration MAX_ITERATION = Duration.ofSeconds(1);

  private static final Duration MAX_WARM_UP = Duration.ofMillis(500);
  private static final int WARM_UP_SHOTS = 10;

  private static final List<String> JVM_OPTIONS =
      List.of(
          // The work is native. C2 and parallel collectors would only compete with it for cores.
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-Xmx1g",
          // These keep a killed or crashed fork from leaving files.
          "-XX:-UsePerfData",
          "-XX:+ErrorFileToStderr",
          "--enable-native-access=ALL-UNNAMED",
          // Detection starts yet another JVM.
          "-Djmh.blackhole.autoDetect=false");

  private final Trial trial;
  private final List<String> arguments = new ArrayList<>();

  private JmhTrial(Trial trial) {
    this.trial = trial;
  }

  /** Runs every benchmark method of the class. */
  public static JmhTrial of(Trial trial, Class<?> benchmark) {
    return new JmhTrial(trial).addArguments(Pattern.quote(benchmark.getName() + "."));
  }

  /** Sets the JMH parameters of the same names. */
  public JmhTrial passing(Axis<?>... axes) {
    for (Axis<?> axis : axes) {
      Object value = trial.value(axis);
      addArguments(
          "-p", axis.name() + "=" + (value instanceof Enum<?> constant ? constant.name() : value));
    }
    return this;
  }

  /** Sets the JMH parameter {@code seed} to the trial's. */
  public JmhTrial seeded() {
    return addArguments("-p", "seed=" + trial.seed());
  }

  public JmhTrial onThreads(int threads) {
    return addArguments("-t", threads);
  }

  /** The child has each JMH counter, as a rate a second, and each recorded latency. */
  public Child runFor(Duration window) {
    long iterations = 1 + window.minusNanos(1).dividedBy(MAX_ITERATION);
    Duration warmUp = Collections.min(List.of(window.dividedBy(3), MAX_WARM_UP));
    return addArguments(
            "-wi",
            1,
            "-w",
            warmUp.toMillis() + "ms",
            "-i",
            iterations,
            "-r",
            window.dividedBy(iterations).toMillis() + "ms",
            "-tu",
            "s")
        .run();
  }

  /** The child has a latency for each single-shot method, under that method's name. */
  public Child runShots(int shots) {
    return addArguments("-wi", WARM_UP_SHOTS, "-i", shots, "-tu", "ns").run();
  }

  /** For {@link #runFor}, given the longest that one call of the benchmark method should take. */
  public static Deadlines deadlines(Duration call, Duration window) {
    // An iteration ends with a whole call, and a check before or after it is one more.
    Duration overrun = call.multipliedBy(2);
    return Deadlines.allowing(
        MAX_ITERATION.plus(overrun),
        window.plus(overrun.multipliedBy(3 + window.dividedBy(MAX_ITERATION))));
  }

  private JmhTrial addArguments(Object... more) {
    Arrays.stream(more).map(String::valueOf).forEach(arguments::add);
    return this;
  }

  private Child run() {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(JVM_OPTIONS);
    command.addAll(
        List.of(
            "-Djava.io.tmpdir=" + trial.folder(),
            "-cp",
            System.getProperty("java.class.path"),
            JmhFork.class.getName()));
    command.addAll(arguments);
    // HotSpot uses SIGUSR2 itself unless it is given another signal, and crashes on a scheduler's.
    return trial
        .start(Launch.withStatusLines("benchmark", command).variable("_JAVA_SR_SIGNUM", "50"))
        .awaitSuccess();
  }
}
