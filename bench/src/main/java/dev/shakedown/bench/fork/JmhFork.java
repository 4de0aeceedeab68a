package dev.shakedown.bench.fork;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shakedown.harness.process.StatusLineWriter;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * The main class of a trial's JVM. It takes JMH's options, and prints the results as status lines.
 */
public final class JmhFork {
  private JmhFork() {}

  public static void main(String[] arguments) throws CommandLineOptionException {
    Options options =
        new OptionsBuilder()
            .parent(new CommandLineOptions(arguments))
            .forks(0)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .timeout(TimeValue.days(10_000)) // The supervising JVM enforces the deadlines.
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
    System.exit(status); // After a failure, JMH's other threads may never end.
  }

  /**
   * Returns the worst fault among the exceptions that JMH has wrapped. If none is a {@link
   * TrialEnded}, Shakedown itself has failed, and the outcome is {@code error}.
   */
  public static Fault faultIn(Throwable wrapped) {
    List<Throwable> errors = unwrap(wrapped);
    Fault worst = null;
    for (Throwable error : errors) {
      if (error instanceof TrialEnded ended) {
        worst = Fault.worse(worst, ended.fault());
      }
    }
    Throwable innermost = errors.get(errors.size() - 1);
    return worst != null ? worst : Fault.of(Outcome.ERROR, innermost.toString());
  }

  private static List<Throwable> unwrap(Throwable error) {
    List<Throwable> errors = new ArrayList<>(List.of(error));
    if (error.getCause() != null) {
      errors.addAll(unwrap(error.getCause()));
    }
    for (Throwable suppressed : error.getSuppressed()) {
      errors.addAll(unwrap(suppressed));
    }
    return errors;
  }
}
