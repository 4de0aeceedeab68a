package dev.shakedown.cli;

import dev.shakedown.cli.options.HeapCheckOption;
import dev.shakedown.cli.options.OutputOptions;
import dev.shakedown.cli.options.RunOptions;
import dev.shakedown.cli.run.RunStarter;
import dev.shakedown.results.model.Plan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "hunt",
    description = {
      "Repeat your own command to catch a rare hang or crash.",
      "Each run of the command is a trial, and failed trials leave evidence, such as stacks, in the"
          + " run folder. -p NAME=A,B tries each value in place of {NAME} in the command and in"
          + " --env."
    },
    customSynopsis = "shakedown hunt [OPTIONS] -- COMMAND...",
    footerHeading = "%nExamples:%n",
    footer = {
      "  # Run a job 500 times, and give each trial 30 seconds.",
      "  shakedown hunt --trials 500 --timeout 30s -- ./job.sh",
      "  # Find out whether the MPI transport matters.",
      "  shakedown hunt -p btl=vader,tcp -- mpirun --mca btl self,{btl} ./solver",
      "  # Keep the first hang alive for a debugger.",
      "  shakedown hunt --hold --stall 1m --duration 8h -- ./job.sh",
      "  # Show that a fixed job fails less often than once in 200 trials.",
      "  shakedown hunt --below 1/200 --concurrency 8 --stall 10s -- ./job.sh"
    })
final class HuntCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "COMMAND",
      description = "The program and its arguments. They are passed as typed, with no shell.")
  List<String> command = new ArrayList<>();

  @Mixin RunOptions options;
  @Mixin private HuntOptions huntOptions;
  @Mixin private HeapCheckOption heapCheck;
  @Mixin private OutputOptions output;

  @Override
  public Integer call() throws IOException {
    boolean planGiven = !command.isEmpty() || !huntOptions.isEmpty() || heapCheck.tool != null;
    return new RunStarter(options, List.of(), output).run(planGiven, () -> plan(output::warn));
  }

  Plan plan(Consumer<String> messages) {
    return huntOptions.plan(command, heapCheck.forHunt(), options, messages);
  }
}
