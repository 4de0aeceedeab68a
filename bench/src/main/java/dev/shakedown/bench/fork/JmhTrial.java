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

/**
 * Runs a JMH benchmark class as one trial, in a {@link JmhFork}. JMH's own forks are not used,
 * because they would escape the supervisor.
 */
public final class JmhTrial {
  /**
   * JMH's threads wait for each other after each iteration, and only then does a stuck one show.
   */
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
          // JMH would start another JVM to detect the blackhole mode.
          "-Djmh.blackhole.autoDetect=false");

  private final Trial trial;
  private final List<String> arguments = new ArrayList<>();

  private JmhTrial(Trial trial) {
    this.trial = trial;
  }

  /** Selects every benchmark method of the class. */
  public static JmhTrial of(Trial trial, Class<?> benchmark) {
    return new JmhTrial(trial).addArguments(Pattern.quote(benchmark.getName() + "."));
  }

  /** Passes the trial's values of these parameters to the JMH parameters of the same names. */
  public JmhTrial passing(Axis<?>... axes) {
    for (Axis<?> axis : axes) {
      Object value = trial.value(axis);
      String text = value instanceof Enum<?> constant ? constant.name() : value.toString();
      addArguments("-p", axis.name() + "=" + text);
    }
    return this;
  }

  /** Sets the JMH parameter {@code seed} to the trial's seed. */
  public JmhTrial seeded() {
    return addArguments("-p", "seed=" + trial.seed());
  }

  public JmhTrial onThreads(int threads) {
    return addArguments("-t", threads);
  }

  /**
   * Warms up, and then measures for this long. The finished child has a value for each JMH counter,
   * as a rate per second, and each latency that the benchmark gave to {@link PendingLatencies}.
   */
  public Child runFor(Duration window) {
    long iterations = 1 + window.minusNanos(1).dividedBy(MAX_ITERATION);
    Duration warmUp = Collections.min(List.of(window.dividedBy(3), MAX_WARM_UP));
    addArguments("-wi", 1, "-w", warmUp.toMillis() + "ms");
    addArguments("-i", iterations, "-r", window.dividedBy(iterations).toMillis() + "ms");
    addArguments("-tu", "s");
    return run();
  }

  /** Times each single-shot method. The finished child has a latency under each method's name. */
  public Child runShots(int shots) {
    return addArguments("-wi", WARM_UP_SHOTS, "-i", shots, "-tu", "ns").run();
  }

  /**
   * Returns deadlines for {@link #runFor}, given the longest that one benchmark call should take.
   */
  public static Deadlines deadlines(Duration longestCall, Duration window) {
    // An iteration can overrun by one call, and a check of the answer takes as long as another.
    Duration overrun = longestCall.multipliedBy(2);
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
    command.add("-Djava.io.tmpdir=" + trial.folder());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), JmhFork.class.getName()));
    command.addAll(arguments);
    // By default HotSpot uses SIGUSR2 itself, and crashes when a job scheduler sends that signal.
    Launch fork = Launch.withStatusLines("benchmark", command).variable("_JAVA_SR_SIGNUM", "50");
    return trial.start(fork).awaitSuccess();
  }
}
