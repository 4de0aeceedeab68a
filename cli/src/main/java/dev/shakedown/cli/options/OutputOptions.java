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

/** The options that commands share, and the streams that they choose between. */
public final class OutputOptions {
  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(names = "--json", order = 98, description = "Print the result as JSON.")
  public boolean json;

  @Option(
      names = {"-h", "--help"},
      order = 99,
      usageHelp = true,
      description = "Show this help.")
  public boolean help;

  /** Prints the command's result on standard output, in the form that was asked for. */
  public void result(Object asJson, Supplier<String> asText) {
    command.commandLine().getOut().print(json ? Json.write(asJson) : asText.get());
    command.commandLine().getOut().flush();
  }

  /** Where progress and warnings go. */
  public PrintWriter err() {
    return command.commandLine().getErr();
  }

  public void warn(String message) {
    err().println("shakedown: " + Formats.line(message));
  }

  /** The command line as it was typed, with a placeholder for each secret. */
  public List<String> typed() {
    return ProcessSecrets.get().hideArguments(typedWithSecrets());
  }

  /** Only for a record from which {@code SecretFields} takes the secrets before it is written. */
  public List<String> typedWithSecrets() {
    return Stream.concat(
            Stream.of("shakedown"),
            command.root().commandLine().getParseResult().originalArgs().stream())
        .toList();
  }
}
