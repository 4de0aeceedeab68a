package dev.shakedown.cli;

import dev.shakedown.bench.fork.JmhFork;
import dev.shakedown.bench.jmh.CudaBenchmark;
import dev.shakedown.cli.exit.ExitStatus;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.text.BadInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.openjdk.jmh.Main;
import org.openjdk.jmh.results.format.ResultFormatFactory;
import org.openjdk.jmh.results.format.ResultFormatType;
import org.openjdk.jmh.runner.NoBenchmarksException;
import org.openjdk.jmh.runner.ProfilersFailedException;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "jmh",
    description = {
      "Run the Java benchmarks with JMH's own runner.",
      "Use it for JMH's profilers. It writes no run folder."
    },
    customSynopsis = "shakedown jmh [--json] [JMH-OPTION...]",
    footerHeading = "%nExamples:%n",
    footer = {
      "  # List the benchmarks.",
      "  shakedown jmh -l",
      "  # Show JMH's own options.",
      "  shakedown jmh -h",
      "  # Profile the memory allocation of the n-body benchmark.",
      "  shakedown jmh Nbody -p bodies=16384 -f 1 -prof gc"
    })
final class JmhCommand implements Callable<Integer> {
  @Option(
      names = "--json",
      description = "Print JMH's result as JSON, and its log on standard error.")
  boolean json;

  @Option(names = "--help", usageHelp = true, description = "Show this help.")
  boolean help;

  @Parameters(
      paramLabel = "JMH-OPTION",
      description = "Passed to JMH: patterns that choose benchmarks, and JMH's options.")
  List<String> arguments = new ArrayList<>();

  private final Host host = Host.local();

  /** Makes picocli leave every option that it does not know to JMH. */
  static void passEverything(CommandLine command) {
    command
        .setUnmatchedOptionsArePositionalParams(true)
        .setPosixClusteredShortOptionsAllowed(false);
  }

  @Override
  public Integer call() throws IOException {
    String[] typed = arguments.toArray(String[]::new);
    try {
      CommandLineOptions options = new CommandLineOptions(typed);
      if (options.shouldHelp()
          || options.shouldList()
          || options.shouldListWithParams()
          || options.shouldListProfilers()
          || options.shouldListResultFormats()) {
        Main.main(typed);
      } else {
        run(options);
      }
      return ExitStatus.PASS;
    } catch (CommandLineOptionException e) {
      throw new BadInputException(e.getMessage() + "; see 'shakedown jmh -h'", e);
    } catch (NoBenchmarksException e) {
      if (wantsMissingGpu(typed)) {
        System.err.println("shakedown: " + GpuInventory.of(host).whyNoGpu().orElseThrow());
        return ExitStatus.INCONCLUSIVE;
      }
      throw new BadInputException("no benchmark matches; see 'shakedown jmh -l'", e);
    } catch (ProfilersFailedException e) {
      String withoutClassName = String.valueOf(e.getCause()).replaceFirst("^\\S+: ", "");
      throw new BadInputException(withoutClassName + "; see 'shakedown jmh -lprof'", e);
    } catch (RunnerException e) {
      System.err.println("shakedown: " + e.getMessage());
      return JmhFork.faultIn(e).outcome() == Outcome.ERROR
          ? ExitStatus.INTERNAL_ERROR
          : ExitStatus.FAIL;
    }
  }

  private boolean wantsMissingGpu(String[] typed) {
    return GpuInventory.of(host).whyNoGpu().isPresent()
        && Stream.of(typed).anyMatch(word -> word.contains("Cuda"));
  }

  private void run(CommandLineOptions typed) throws RunnerException {
    // Left to itself, JMH carries on after a wrong answer and exits with 0.
    ChainedOptionsBuilder builder =
        new OptionsBuilder()
            .parent(typed)
            .shouldFailOnError(typed.shouldFailOnError().orElse(true));
    if (GpuInventory.of(host).whyNoGpu().isPresent()) {
      builder.exclude(Pattern.quote(CudaBenchmark.class.getName()));
    }
    if (GpuInventory.of(host).emulated()) {
      System.err.println("shakedown: the GPU is emulated, so its timings mean nothing");
    }
    Options options = builder.build();
    if (json) {
      Runner runner =
          new Runner(
              options,
              OutputFormatFactory.createFormatInstance(
                  System.err, options.verbosity().orElse(VerboseMode.NORMAL)));
      ResultFormatFactory.getInstance(ResultFormatType.JSON, System.out).writeOut(runner.run());
    } else {
      new Runner(options).run();
    }
  }
}
