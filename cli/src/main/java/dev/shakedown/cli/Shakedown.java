package dev.shakedown.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.FileErrors;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. */
@Command(
    name = "shakedown",
    description =
        "Benchmarks and stress-tests the paths by which processes share a device and exchange"
            + " messages.",
    synopsisSubcommandLabel = "COMMAND",
    mixinStandardHelpOptions = true,
    versionProvider = Shakedown.Version.class,
    footerHeading = "%nExamples:%n",
    footer = {
      "  shakedown run                        the quick suite, in about a minute",
      "  shakedown doctor                     the GPUs, and the health of their driver",
      "  shakedown list msg.pingpong          a scenario's axes and figures",
      "  shakedown run msg.pingpong -p transport=shm,tcp -p bytes=8,64KiB",
      "  shakedown hunt --trials 500 --timeout 30s -- ./job.sh",
      "  shakedown compare runs/old runs/new  is the new driver safe?",
      "  shakedown fleet --nodes 'gpu[01-64]' run acceptance",
      "  shakedown run --help                 every option of a command",
      "",
      "Exit status: 0 pass, 1 fail, 2 bad usage or input, 3 inconclusive,",
      "4 Shakedown's own fault, 128 plus the signal's number if interrupted."
    })
public final class Shakedown {
  static final String VERSION =
      Objects.requireNonNullElse(
          Shakedown.class.getPackage().getImplementationVersion(), "unpackaged");

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "shakedown "
            + VERSION
            + " (commit "
            + System.getProperty("shakedown.commit", "unknown")
            + ")"
      };
    }
  }

  private static final List<Class<?>> COMMANDS =
      List.of(
          RunCommand.class,
          HuntCommand.class,
          FleetCommand.class,
          ListCommand.class,
          DoctorCommand.class,
          CheckHardwareCommand.class,
          CompareCommand.class,
          TrendCommand.class,
          AcceptCommand.class,
          ImportCommand.class,
          ReportCommand.class,
          BundleCommand.class,
          JmhCommand.class,
          HelpCommand.class);

  private Shakedown() {}

  public static void main(String[] arguments) {
    JvmGuard.start();
    Locale.setDefault(Locale.ROOT);
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*"); // slow to load
    PrintWriter err = new PrintWriter(System.err, true, UTF_8);
    int status = execute(new PrintWriter(System.out, true, UTF_8), err, arguments);
    boolean lost =
        System.out.checkError() && (status == ExitStatus.PASS || status == ExitStatus.INCONCLUSIVE);
    JvmGuard.exit(
        lost
            ? complain(err, "cannot write the result to standard output", ExitStatus.OWN_FAULT)
            : status);
  }

  static int execute(PrintWriter out, PrintWriter messages, String... arguments) {
    ProcessSecrets.begin(List.of(arguments));
    PrintWriter err = ProcessSecrets.hiding(messages);
    CommandLine line =
        commandsFor(List.of(arguments))
            .setOut(out)
            .setErr(err)
            .setExpandAtFiles(false)
            .setParameterExceptionHandler(
                (e, typed) -> complain(err, explain(e), ExitStatus.BAD_INPUT))
            .setExecutionExceptionHandler((e, command, parsed) -> handle(err, e));
    try {
      return line.execute(arguments);
    } catch (Error e) { // left to the JVM this would exit with 1, which blames the host
      return handle(err, e);
    } finally {
      out.flush();
      err.flush();
    }
  }

  static CommandLine withAllCommands() {
    return commandsFor(
        COMMANDS.stream().map(type -> type.getAnnotation(Command.class).name()).toList());
  }

  /** Reading a command's options takes tens of milliseconds, so one that is not named gets none. */
  private static CommandLine commandsFor(List<String> arguments) {
    CommandLine line = new CommandLine(new Shakedown());
    for (Class<?> type : COMMANDS) {
      Command about = type.getAnnotation(Command.class);
      if (arguments.contains(about.name())) {
        CommandLine command = new CommandLine(type);
        line.addSubcommand(
            command.setStopAtPositional(type == HuntCommand.class || type == FleetCommand.class));
        if (type == JmhCommand.class) {
          JmhCommand.passEverything(command);
        }
      } else {
        CommandSpec listed = CommandSpec.create();
        listed.usageMessage().header(about.header()).description(about.description());
        line.addSubcommand(about.name(), listed);
      }
    }
    return line;
  }

  private static String explain(ParameterException e) {
    CommandLine command = e.getCommandLine();
    String help = "see '" + command.getCommandSpec().qualifiedName() + " --help'";
    if (e instanceof UnmatchedArgumentException unmatched) {
      String typed = unmatched.getUnmatched().get(0);
      if (typed.startsWith("-")) {
        List<String> options =
            command.getCommandSpec().options().stream()
                .map(option -> option.longestName())
                .toList();
        return String.valueOf(
                BadInputException.unknown("option", typed.replaceFirst("=.*", ""), options)
                    .getMessage())
            .replace(BadInputException.SEE_LIST, help);
      }
      if (!command.getSubcommands().isEmpty()) {
        return String.valueOf(
            BadInputException.unknown("command", typed, command.getSubcommands().keySet())
                .getMessage());
      }
    }
    return e.getMessage() + "; " + help;
  }

  private static int handle(PrintWriter err, Throwable problem) {
    if (problem instanceof BadInputException) {
      return complain(err, String.valueOf(problem.getMessage()), ExitStatus.BAD_INPUT);
    }
    if ((problem instanceof UncheckedIOException ? problem.getCause() : problem)
        instanceof IOException failure) {
      return complain(err, FileErrors.explain(failure), ExitStatus.OWN_FAULT);
    }
    if (JvmGuard.isFailureOfTheJvm(problem)) {
      return complain(err, JvmGuard.explain(problem), ExitStatus.OWN_FAULT);
    }
    problem.printStackTrace(err);
    return complain(
        err, "this is a fault in Shakedown, and says nothing about the host", ExitStatus.OWN_FAULT);
  }

  private static int complain(PrintWriter err, String message, int status) {
    err.println("shakedown: " + Formats.line(message));
    return status;
  }
}
