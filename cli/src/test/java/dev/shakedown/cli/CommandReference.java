package dev.shakedown.cli;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** Writes docs/reference/commands.md from picocli's model of the commands. */
final class CommandReference {
  private final ReferencePage page = new ReferencePage("Commands");

  private CommandReference() {}

  static String text() {
    CommandReference reference = new CommandReference();
    reference.addOverview(Shakedown.withAllCommands().getCommandSpec());
    commands().forEach(reference::addCommand);
    return reference.page.text();
  }

  /** Returns every command but picocli's own {@code help}. */
  static List<CommandSpec> commands() {
    return Shakedown.withAllCommands().getSubcommands().values().stream()
        .map(CommandLine::getCommandSpec)
        .filter(command -> !command.helpCommand())
        .toList();
  }

  private void addOverview(CommandSpec root) {
    page.paragraph(
        "`shakedown COMMAND --help` and `shakedown help COMMAND` print a command's part of this"
            + " page, and `shakedown --version` prints the version. In a checkout, type"
            + " `scripts/shakedown` for `shakedown`.");
    page.table("Command", "What it does");
    for (CommandSpec command : commands()) {
      page.row(
          ReferencePage.link(command.name()),
          ReferencePage.escape(formatted(command.usageMessage().description()).get(0)));
    }

    page.heading("Exit status");
    page.table("Status", "Meaning");
    root.usageMessage().exitCodeList().forEach((status, meaning) -> page.row(status, meaning));
  }

  private void addCommand(CommandSpec command) {
    UsageMessageSpec usage = command.usageMessage();
    page.heading(command.name());
    page.codeBlock("text", formatted(usage.customSynopsis()));
    page.paragraph(ReferencePage.escape(String.join(" ", formatted(usage.description()))));

    page.table("Argument or option", "Meaning");
    for (PositionalParamSpec argument : command.positionalParameters()) {
      if (!argument.hidden()) {
        page.row(ReferencePage.code(argument.paramLabel()), meaningOf(argument));
      }
    }
    command.options().stream()
        .filter(option -> !option.usageHelp())
        .sorted(Comparator.comparingInt(OptionSpec::order))
        .forEach(option -> page.row(spellingOf(option), meaningOf(option)));

    page.codeBlock("sh", formatted(usage.footer()));
  }

  private static String spellingOf(OptionSpec option) {
    String names = String.join(", ", option.names());
    if (option.arity().max() == 0) {
      return ReferencePage.code(names);
    }
    String value = option.arity().min() == 0 ? "[=%s]" : " %s";
    return ReferencePage.code(names + value.formatted(option.paramLabel()));
  }

  private static String meaningOf(ArgSpec argument) {
    String meaning = ReferencePage.escape(String.join(" ", argument.description()));
    return argument.isOption() && argument.isMultiValue()
        ? meaning + " It can be repeated."
        : meaning;
  }

  /** picocli's texts are format strings, and are indented for a terminal. */
  static List<String> formatted(String[] lines) {
    return Stream.of(lines).map(line -> line.formatted().strip()).toList();
  }
}
