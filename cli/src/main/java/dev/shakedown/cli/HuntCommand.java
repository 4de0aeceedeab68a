package dev.shakedown.cli;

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
      "Repeat your own command until it shows its intermittent hang or crash, and keep the"
          + " evidence.",
      "By default it gets 100 trials, a timeout of 10 minutes, and no stall. -p NAME=A,B fills"
          + " {NAME} in the command and in --env."
    },
    sortOptions = false,
    customSynopsis = "shakedown hunt [OPTIONS] -- COMMAND...",
    footerHeading = "%nExamples:%n",
    footer = {
      "  shakedown hunt --trials 500 --timeout 30s -- ./job.sh",
      "  shakedown hunt --below 1/200 --concurrency 8 --stall 10s -- ./job.sh",
      "  shakedown hunt -p btl=vader,tcp -- mpirun --mca btl self,{btl} ./solver",
      "  shakedown hunt --hold --stall 1m --duration 8h -- ./job.sh"
    })
final class HuntCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "COMMAND",
      description = "The program and its arguments, passed as typed, with no shell.")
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
