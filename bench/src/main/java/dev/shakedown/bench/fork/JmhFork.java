package dev.shakedown.bench.fork;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shakedown.harness.process.StatusLineWriter;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** The main class of a trial's JVM. It takes JMH's options, and announces what JMH measures. */
public final class JmhFork {
  private JmhFork() {}

  public static void main(String[] arguments) throws CommandLineOptionException {
    Options options =
        new OptionsBuilder()
            .parent(new CommandLineOptions(arguments))
            .forks(0)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .timeout(TimeValue.days(10_000)) // the supervising JVM keeps the deadlines
            .addProfiler(TrialProfiler.class)
            .build();
    int status = 0;
    try {
      StatusLineWriter.phase("setup");
      Heartbeat.start();
      for (RunResult result : new Runner(options).run()) {
        result
            .getSecondaryResults()
            .forEach((name, counter) -> StatusLineWriter.value(name, counter.getScore()));
      }
      StatusLineWriter.done();
    } catch (RunnerException | RuntimeException | Error e) {
      PrintWriter err = new PrintWriter(System.err, true, UTF_8);
      e.printStackTrace(err);
      ForkProcesses.printFailedOutput(err);
      StatusLineWriter.fault(faultIn(e));
      status = 1;
    }
    System.exit(status); // after a failure, JMH's other threads may never end
  }

  /** JMH wraps what a benchmark throws. Anything but a {@link TrialEnded} is Shakedown's fault. */
  public static Fault faultIn(Throwable wrapped) {
    List<Throwable> all = unwrap(wrapped).toList();
    return all.stream()
        .flatMap(
            each -> each instanceof TrialEnded ended ? Stream.of(ended.fault()) : Stream.empty())
        .reduce(Fault::worse)
        .orElse(Fault.of(Outcome.ERROR, all.get(all.size() - 1).toString()));
  }

  private static Stream<Throwable> unwrap(Throwable error) {
    Stream<Throwable> inner =
        Stream.concat(Stream.ofNullable(error.getCause()), Arrays.stream(error.getSuppressed()));
    return Stream.concat(Stream.of(error), inner.flatMap(JmhFork::unwrap));
  }
}
