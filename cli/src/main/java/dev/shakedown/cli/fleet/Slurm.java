package dev.shakedown.cli.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.evidence.ToolRun;
import dev.shakedown.harness.host.Tool;
import dev.shakedown.harness.host.ToolCache;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.secret.Placeholder;
import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.text.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Slurm's commands. None that is used here needs an accounting database. */
final class Slurm {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final List<String> TOOLS = List.of("sinfo", "squeue", "sbatch", "scancel");

  /**
   * Filters and formats, which would hide jobs, and what an enclosing job says of its own shape.
   */
  private static final String MISLEADING =
      "(SQUEUE|SINFO|SCANCEL)_.*|SBATCH_(WAIT|ARRAY_INX|ERROR)|SLURM_(JOB|STEP|N[TPNO]|TASKS|CPUS?_|MEM_|GPUS|PROCID|LOCALID).*";

  private static final Pattern JOB =
      Pattern.compile("(\\d+)\\s+(\\w+)\\s+(\\d+)(?::(\\d+))?\\s+(\\S+)\\s*(.*)");

  /** Slurm's messages for a full queue, and for a controller that is busy or out of reach. */
  private static final Pattern PASSING_ERROR =
      Pattern.compile("(?i)Max\\w*Submit|GrpSubmit|timed out|temporarily|Unable to contact");

  private Slurm() {}

  /** A command gave no answer, or an error. */
  static final class SlurmException extends Exception {
    private final String text;
    private final boolean passing;

    SlurmException(String text, boolean passing) {
      super(text);
      this.text = text;
      this.passing = passing;
    }

    String text() {
      return text;
    }

    /** Whether the same request may succeed later. */
    boolean isPassing() {
      return passing;
    }
  }

  /** The status is its script's; the signal is the one that ended the script, or 0. */
  record Job(long id, String state, int status, int signal, String reason) {
    boolean isOver() {
      return state.matches(
          "COMPLETED|FAILED|CANCELLED|TIMEOUT|NODE_FAIL|BOOT_FAIL|DEADLINE|OUT_OF_MEMORY|PREEMPTED");
    }
  }

  /** The state is sinfo's, such as {@code idle}, {@code down*} or {@code draining}. */
  record Node(String state, String reason) {
    boolean isSilent() {
      return state.contains("*");
    }

    /** Why it will take no job; empty if it may. */
    Optional<String> skipReason() {
      String why = reason.isEmpty() || reason.equals("none") ? "" : " (" + reason + ")";
      return state.matches("(?i).*(down|drain|fail|future|inval).*")
              && !state.matches("(?i).*power.*")
          ? Optional.of("is " + state.replaceAll("[^\\w+]", "") + why)
          : Optional.of("does not respond to Slurm").filter(text -> isSilent());
    }
  }

  static void require() {
    TOOLS.stream()
        .filter(tool -> Tool.find(tool).isEmpty())
        .findFirst()
        .ifPresent(
            tool -> {
              throw new BadInputException(
                  "fleet needs Slurm, and "
                      + tool
                      + " is not on the PATH; use a login node, or load the site's Slurm module."
                      + " Without Slurm, use 'shakedown run' on each node, then 'shakedown"
                      + " accept'");
            });
  }

  static Map<String, Node> nodes() throws SlurmException {
    Map<String, Node> nodes = new HashMap<>();
    for (String line :
        ask(List.of("sinfo", "--all", "--Node", "--noheader", "--format=%N|%T|%E"))) {
      String[] fields = line.split("\\|", 3);
      if (fields.length == 3) {
        nodes.put(fields[0], new Node(fields[1], fields[2].strip()));
      }
    }
    return nodes;
  }

  /**
   * This user's newest job of each name that starts so, by the rest of the name. Slurm forgets a
   * job some minutes after its end.
   */
  static Map<String, Job> jobs(String prefix) throws SlurmException {
    Map<String, Job> jobs = new HashMap<>();
    for (String line :
        ask(
            List.of(
                "squeue",
                "--all",
                "--noheader",
                "--states=all",
                "--user=" + userId(),
                "--Format=JobID:24,State:24,exit_code:16,Name:300,Reason:100"))) {
      Matcher row = JOB.matcher(line.strip());
      if (row.matches() && row.group(5).startsWith(prefix)) {
        long code =
            Long.parseLong(row.group(3)); // as wait(2) gives it, or in later releases STATUS:SIGNAL
        boolean split = row.group(4) != null;
        jobs.merge(
            row.group(5).substring(prefix.length()),
            new Job(
                Long.parseLong(row.group(1)),
                row.group(2),
                (int) (split ? code : code >> 8 & 0xFF),
                split ? Integer.parseInt(row.group(4)) : (int) (code & 0x7F),
                row.group(6)),
            (one, other) ->
                one.isOver() == other.isOver()
                    ? one.id > other.id ? one : other
                    : one.isOver() ? other : one);
      }
    }
    return jobs;
  }

  static long submit(JobScript script) throws SlurmException {
    List<String> command = new ArrayList<>(List.of("sbatch", "--parsable"));
    Map<String, String> secrets = ProcessSecrets.get().valuesOf(script.order().secretNames());
    script.options().forEach(option -> command.add(Placeholder.fill(option, secrets)));
    command.add(script.file().toString());
    return ask(command, script.secretVariables()).stream()
        .map(line -> line.strip().replaceFirst(";.*", ""))
        .filter(line -> line.matches("\\d{1,18}"))
        .map(Long::parseLong)
        .findFirst()
        .orElseThrow(() -> new SlurmException("sbatch gave no answer", true));
  }

  static void cancel(Collection<Long> ids) throws SlurmException {
    if (!ids.isEmpty()) {
      ask(
          Stream.concat(Stream.of("scancel", "--quiet"), ids.stream().map(String::valueOf))
              .toList());
    }
  }

  /** By number, since a directory service may give Java no name. */
  private static String userId() {
    try {
      return Integer.toUnsignedString(
          (Integer) Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<String> ask(List<String> command) throws SlurmException {
    return ask(command, Map.of());
  }

  /** The answer goes to a file, since only so much of a child's output is kept. */
  private static List<String> ask(List<String> command, Map<String, String> variables)
      throws SlurmException {
    try {
      Path answer = Files.createTempFile("shakedown-slurm", "");
      try {
        List<String> shell =
            new ArrayList<>(List.of("sh", "-c", "exec \"$@\" >\"$0\"", answer.toString(), "env"));
        System.getenv().keySet().stream()
            .filter(name -> name.matches(MISLEADING))
            .forEach(name -> shell.addAll(List.of("-u", name)));
        shell.addAll(usersOwn("LC_ALL", "TMPDIR", "DEBUGINFOD_URLS"));
        ToolRun.Result reading =
            ToolCache.afresh(
                Launch.of("slurm", command).variables(variables).under(shell), PATIENCE);
        if (reading.trouble() != null) {
          String said =
              reading
                  .output()
                  .lines()
                  .map(line -> line.replaceFirst("^\\w+: (error|fatal): ", "").strip())
                  .distinct()
                  .limit(4)
                  .collect(joining("; "));
          if (said.isBlank()) {
            throw new SlurmException(command.get(0) + " " + reading.trouble(), reading.timedOut());
          }
          throw new SlurmException(
              command.get(0) + ": " + ProcessSecrets.hideIn(said),
              PASSING_ERROR.matcher(said).find());
        }
        return new String(Files.readAllBytes(answer), UTF_8).lines().toList();
      } finally {
        Files.delete(answer);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * For env(1). A job inherits the environment of sbatch, and a probe has its own values of these.
   */
  private static List<String> usersOwn(String... names) {
    Map<String, String> own = new HashMap<>(System.getenv());
    Optional.ofNullable(System.getProperty("shakedown.lcAll"))
        .ifPresent(value -> own.put("LC_ALL", value));
    return Stream.concat(
            Stream.of(names).flatMap(name -> Stream.of("-u", name)),
            Stream.of(names).filter(own::containsKey).map(name -> name + "=" + own.get(name)))
        .toList();
  }
}
