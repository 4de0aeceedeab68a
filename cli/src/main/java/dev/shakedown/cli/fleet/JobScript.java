package dev.shakedown.cli.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.shakedown.results.folder.FleetFolder;
import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.secret.SecretValues;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The batch script of one task, and what it leaves behind. */
record JobScript(FleetPlan order, FleetFolder folder, FleetTask task) {
  private static final int NO_FOLDER = 97;
  private static final int NO_SHAKEDOWN = 98;
  private static final int NO_DIRECTORY = 99;
  private static final int LOG_TAIL = 8192;
  private static final String COMPLAINT = "shakedown: ";

  Path file() {
    return beside(".sh");
  }

  Path log() {
    return beside(".log");
  }

  /** A line for each job that ended before its run did. */
  Path setbacks() {
    return beside(".setbacks");
  }

  /** They also go on the command line, where no SBATCH_ variable overrides them. */
  List<String> options() {
    Map<String, String> options = new LinkedHashMap<>(order.terms().sbatch());
    if (options.keySet().stream().noneMatch(name -> name.matches("mem(-per-.*)?"))) {
      options.put("mem", "0"); // --exclusive alone does not give the node's memory
    }
    options.put("job-name", order.jobPrefix() + task.name());
    options.put("nodelist", task.hosts());
    options.put("nodes", Integer.toString(task.nodes().size()));
    options.put("exclusive", "");
    options.put("no-requeue", ""); // or a node that died would get a second try unseen
    options.put("output", "/dev/null"); // Slurm gives no reason if it cannot open the file
    options.put("export", exportingSecrets(options.getOrDefault("export", "ALL")));
    return options.entrySet().stream()
        .map(
            each -> "--" + each.getKey() + (each.getValue().isEmpty() ? "" : "=" + each.getValue()))
        .toList();
  }

  /** The variables in which the job inherits its secrets, so that no file holds them. */
  Map<String, String> secretVariables() {
    Map<String, String> variables = new LinkedHashMap<>();
    ProcessSecrets.get()
        .valuesOf(order.secretNames())
        .forEach((name, value) -> variables.put(SecretValues.VARIABLE_PREFIX + name, value));
    return variables;
  }

  /** A list of names exports only those, and Slurm takes none after NONE or NIL. */
  private String exportingSecrets(String export) {
    if (export.matches("(?i)(.*,)?ALL(,.*)?") || order.secretNames().isEmpty()) {
      return export;
    }
    String names =
        order.secretNames().stream()
            .map(name -> SecretValues.VARIABLE_PREFIX + name)
            .collect(joining(","));
    return export.matches("(?i)NONE|NIL|") ? names : export + "," + names;
  }

  String text() {
    List<String> lines = new ArrayList<>(List.of("#!/bin/bash"));
    options().forEach(option -> lines.add("#SBATCH " + option));
    lines.add(
        "test -e "
            + word(folder.planFile())
            + " && exec >>"
            + word(log())
            + " 2>&1 || exit "
            + NO_FOLDER);
    lines.add("test -x " + word(launcher()) + " || exit " + NO_SHAKEDOWN);
    lines.add(
        "cd "
            + word(order.directory())
            + (order.work().hunt() == null ? " || cd " + word(folder.path()) : "")
            + " || exit "
            + NO_DIRECTORY);
    lines.add(
        "exec "
            + word(launcher())
            + task.words().stream().map(each -> " " + word(each)).collect(joining()));
    return String.join("\n", lines) + "\n";
  }

  /**
   * Empty unless the status says that the command or its folders are at fault, rather than the
   * node.
   */
  Optional<String> refusal(int status) {
    return Optional.ofNullable(
        switch (status) {
          case NO_FOLDER ->
              "cannot see or write to "
                  + folder.path()
                  + "; give an --out on a file system that the nodes share";
          case NO_SHAKEDOWN ->
              "cannot see " + launcher() + "; put Shakedown on a file system that the nodes share";
          case NO_DIRECTORY ->
              "cannot see "
                  + order.directory()
                  + "; start the hunt in a folder that the nodes share";
          case 2 -> "refused the command: " + lastWords();
          default -> null;
        });
  }

  /** Shakedown's last message, or else the last line. */
  String lastWords() {
    try (RandomAccessFile file = new RandomAccessFile(log().toFile(), "r")) {
      byte[] tail = new byte[(int) Math.min(LOG_TAIL, file.length())];
      file.seek(file.length() - tail.length);
      file.readFully(tail);
      return new String(tail, UTF_8)
          .lines()
          .filter(line -> !line.isBlank())
          .reduce(
              (kept, line) ->
                  line.startsWith(COMPLAINT) || !kept.startsWith(COMPLAINT) ? line : kept)
          .map(line -> line.replaceFirst("^" + COMPLAINT, ""))
          .orElse("it printed nothing");
    } catch (IOException none) {
      return "it left no log";
    }
  }

  private Path beside(String ending) {
    return folder.jobs().resolve(task.name() + ending);
  }

  private static String launcher() {
    return System.getProperty("shakedown.launcher", "shakedown");
  }

  /** On one line whatever it holds, since sbatch looks for directives at the start of any. */
  private static String word(Object text) {
    return Pattern.compile("\\p{Cntrl}")
        .matcher(Formats.shellWord(text.toString()))
        .replaceAll(
            found ->
                Matcher.quoteReplacement("'$'\\%03o''".formatted((int) found.group().charAt(0))));
  }
}
