package dev.shakedown.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shakedown.cli.exit.ExitStatus;
import dev.shakedown.cli.exit.JvmGuard;
import dev.shakedown.cli.options.Version;
import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.FileErrors;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. */
@Command(
    name = "shakedown",
    description = "Benchmarks and stress-tests GPU sharing and MPI messaging.",
    customSynopsis = "shakedown COMMAND [OPTIONS]",
    mixinStandardHelpOptions = true,
    versionProvider = Version.class,
    commandListHeading = "%nCommands:%n",
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:The verdict is pass, or the command did its work.",
      "1:The verdict is fail.",
      "2:The command line or an input file is wrong.",
      "3:The verdict is inconclusive.",
      "4:Shakedown itself failed, which says nothing about the hardware.",
      "128+N:Signal N interrupted the command."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  # Run the quick suite, which needs no GPU.",
      "  shakedown run",
      "  # Check the GPUs and their driver.",
      "  shakedown doctor",
      "  # Find out whether a new driver is safe.",
      "  shakedown compare runs/old runs/new",
      "  # Test 64 new nodes, and name the bad ones.",
      "  shakedown fleet --nodes 'gpu[01-64]' run acceptance",
      "  # Catch a job that hangs now and then.",
      "  shakedown hunt --trials 500 --timeout 30s -- ./job.sh",
      "  # Show the options of a command.",
      "  shakedown run --help"
    })
public final class Shakedown {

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
    layOutHelp(line);
    for (Class<?> type : COMMANDS) {
      Command about = type.getAnnotation(Command.class);
      if (arguments.contains(about.name())) {
        CommandLine command = new CommandLine(type);
        layOutHelp(command);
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

  /** Gives every command's help the same layout. */
  static void layOutHelp(CommandLine command) {
    command
        .getCommandSpec()
        .usageMessage()
        .sortOptions(false)
        .descriptionHeading("%n")
        .parameterListHeading("%nArguments:%n")
        .optionListHeading("%nOptions:%n");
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
            BadInputException.unknown("option", typed.replaceFirst("=.*", ""), options, help)
                .getMessage());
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
