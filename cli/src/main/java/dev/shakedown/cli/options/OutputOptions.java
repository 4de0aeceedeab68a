package dev.shakedown.cli.options;

import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.text.Formats;
import dev.shakedown.results.text.Json;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options {@code --json} and {@code --help}, and the streams that a command prints to. */
public final class OutputOptions {
  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(names = "--json", order = 98, description = "Print the result as JSON.")
  private boolean json;

  @Option(
      names = {"-h", "--help"},
      order = 99,
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  /** Has the same effect as {@code --json}. */
  public void useJson() {
    json = true;
  }

  public static boolean drawsCharts() {
    return !"off".equalsIgnoreCase(System.getenv("SHAKEDOWN_CHARTS"));
  }

  /** Prints the command's result on standard output, as JSON or as text. */
  public void printResult(Object asJson, Supplier<String> asText) {
    PrintWriter out = command.commandLine().getOut();
    out.print(json ? Json.write(asJson) : asText.get());
    out.flush();
  }

  /** Returns the stream for progress and warnings. */
  public PrintWriter err() {
    return command.commandLine().getErr();
  }

  public void warn(String message) {
    err().println("shakedown: " + Formats.line(message));
  }

  /** Returns the command line as it was typed, with a placeholder for each secret. */
  public List<String> commandLine() {
    return ProcessSecrets.get().hideArguments(commandLineWithSecrets());
  }

  /** Use this only for a record from which {@code SecretFields} removes the secrets later. */
  public List<String> commandLineWithSecrets() {
    List<String> arguments = command.root().commandLine().getParseResult().originalArgs();
    return Stream.concat(Stream.of("shakedown"), arguments.stream()).toList();
  }
}
