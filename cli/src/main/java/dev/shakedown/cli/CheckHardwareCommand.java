package dev.shakedown.cli;

import dev.shakedown.cli.exit.ExitStatus;
import dev.shakedown.cli.exit.SignalTrap;
import dev.shakedown.cli.hardware.CheckResult;
import dev.shakedown.cli.hardware.HardwareCheck;
import dev.shakedown.cli.options.AllowOption;
import dev.shakedown.cli.options.OptionValues;
import dev.shakedown.cli.options.OutputOptions;
import dev.shakedown.harness.host.Host;
import dev.shakedown.results.folder.FolderNames;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Durations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "check-hardware",
    description = {
      "Try each safe GPU scenario once, and pack the results.",
      "Run it first on a new kind of GPU or driver. It writes one archive, with the reports and the"
          + " driver's raw answers."
    },
    customSynopsis = "shakedown check-hardware [SCENARIO...] [OPTIONS]",
    footerHeading = "%nExamples:%n",
    footer = {
      "  # Run the whole check.",
      "  shakedown check-hardware",
      "  # Repeat the steps of one scenario.",
      "  shakedown check-hardware mps.limit --out mps.tar.gz"
    })
final class CheckHardwareCommand implements Callable<Integer> {

  @Parameters(
      paramLabel = "SCENARIO",
      description = "Run only the steps of these scenarios. Default: all steps.")
  List<String> scenarios = new ArrayList<>();

  @Option(
      names = "--out",
      order = 1,
      paramLabel = "FILE",
      description = "The archive to write. Default: a new .tar.gz file in the current folder.")
  @Nullable Path out;

  @Option(
      names = "--within",
      order = 2,
      paramLabel = "TIME",
      description = "The time limit of the whole check. Default: 8m.")
  String within = "8m";

  @Option(
      names = "--sanitizer",
      order = 3,
      paramLabel = "PATH",
      description = "The compute-sanitizer to test. Default: the one on the PATH.")
  @Nullable Path sanitizer;

  @Mixin private AllowOption allow;
  @Mixin private OutputOptions output;

  @Override
  public Integer call() throws IOException {
    Duration timeLimit =
        OptionValues.parse("--within", within, text -> Durations.parse(text, "15s", "1d"));
    Host host = Host.local();
    Path file = newFile(host.clock().now());
    HardwareCheck.Request request =
        new HardwareCheck.Request(
            file,
            timeLimit,
            scenarios,
            allow.kinds(),
            sanitizer == null ? null : sanitizer.toAbsolutePath());
    SignalTrap signals = SignalTrap.install(host.clock());
    CheckResult result =
        HardwareCheck.run(host, request, signals.cancellation(), output.err()::println);
    output.printResult(result, () -> result.text() + "\nFile: " + file + "\n");
    return signals.exitStatus().orElse(ExitStatus.of(result.verdict(), result.hasErrors()));
  }

  private Path newFile(Instant now) {
    Path file =
        out != null ? out : Path.of("shakedown-check-" + FolderNames.timestamp(now) + ".tar.gz");
    if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      throw new BadInputException(
          BadInputException.quote(file.toString()) + " exists already; name a new file with --out");
    }
    Path folder = Objects.requireNonNull(file.toAbsolutePath().getParent());
    if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
      throw new BadInputException(
          "the folder " + folder + " is missing or read-only; name a file elsewhere with --out");
    }
    return file;
  }
}
