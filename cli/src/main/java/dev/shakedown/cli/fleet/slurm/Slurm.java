package dev.shakedown.cli.fleet.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.evidence.ToolRun;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.host.Tools;
import dev.shakedown.harness.mpi.HostList;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.secret.Placeholder;
import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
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
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs Slurm's commands. None that is used here needs an accounting database. */
public final class Slurm {
  private static final Duration COMMAND_TIMEOUT = Duration.ofMinutes(2);
  private static final List<String> COMMANDS = List.of("sinfo", "squeue", "sbatch", "scancel");
  private static final int MAX_ERROR_LINES = 4;

  /** These variables would filter or reformat the answers, or describe an enclosing job. */
  private static final String MISLEADING_VARIABLES =
      "(SQUEUE|SINFO|SCANCEL)_.*|SBATCH_(WAIT|ARRAY_INX|ERROR)|SLURM_(JOB|STEP|N[TPNO]|TASKS|CPUS?_|MEM_|GPUS|PROCID|LOCALID).*";

  /** {@link ToolRun} sets these, but a job must inherit the user's values through sbatch. */
  private static final List<String> RESTORED_VARIABLES =
      List.of("LC_ALL", "TMPDIR", "DEBUGINFOD_URLS");

  /** Slurm's messages for a full queue, and for a controller that is busy or out of reach. */
  private static final Pattern TEMPORARY_ERROR =
      Pattern.compile("(?i)Max\\w*Submit|GrpSubmit|timed out|temporarily|Unable to contact");

  private static final Pattern JOB_LINE =
      Pattern.compile(
          "(?<id>\\d+)\\s+(?<state>\\w+)\\s+(?<code>\\d+)(?::(?<signal>\\d+))?"
              + "\\s+(?<name>\\S+)\\s*(?<reason>.*)");

  private final Tools tools;
  private final Map<String, String> usersEnvironment;

  private Slurm(Tools tools, Map<String, String> usersEnvironment) {
    this.tools = tools;
    this.usersEnvironment = usersEnvironment;
  }

  /** Finds Slurm's commands on the PATH, or throws {@link BadInputException}. */
  public static Slurm onPath(Host host) {
    for (String command : COMMANDS) {
      if (host.tools().find(command).isEmpty()) {
        throw new BadInputException(
            "fleet needs Slurm, and "
                + command
                + " is not on the PATH; use a login node, or load the site's Slurm module. Without"
                + " Slurm, use 'shakedown run' on each node, then 'shakedown accept'");
      }
    }
    Map<String, String> environment = new HashMap<>(host.environment());
    // The launcher sets this property if it had to change the user's locale for Java.
    String usersLocale = System.getProperty("shakedown.lcAll");
    if (usersLocale != null) {
      environment.put("LC_ALL", usersLocale);
    }
    return new Slurm(host.tools(), environment);
  }

  /** Throws {@link BadInputException} unless Slurm answers, and knows these nodes. */
  public void requireNodes(List<String> names) {
    Set<String> known;
    try {
      known = nodes().keySet();
    } catch (SlurmException e) {
      throw new BadInputException("Slurm does not answer: " + e.getMessage(), e);
    }
    List<String> unknown = names.stream().filter(name -> !known.contains(name)).toList();
    if (!unknown.isEmpty()) {
      List<String> sorted = known.stream().sorted(Formats.NATURAL_ORDER).toList();
      throw new BadInputException(
          "Slurm has no node %s; it has %s"
              .formatted(
                  BadInputException.quote(HostList.compress(unknown, ",")),
                  BadInputException.quote(HostList.compress(sorted, ","))));
    }
  }

  /** Returns every node of the cluster, by name. */
  public Map<String, SlurmNode> nodes() throws SlurmException {
    List<String> sinfo = List.of("sinfo", "--all", "--Node", "--noheader", "--format=%N|%T|%E");
    Map<String, SlurmNode> nodes = new HashMap<>();
    for (String line : run(sinfo, Map.of())) {
      String[] fields = line.split("\\|", 3);
      if (fields.length == 3) {
        nodes.put(fields[0], new SlurmNode(fields[1], fields[2].strip()));
      }
    }
    return nodes;
  }

  /**
   * Returns this user's latest job of each name that has the prefix, by the rest of the name. Slurm
   * forgets a job some minutes after it ends.
   */
  public Map<String, SlurmJob> jobs(String prefix) throws SlurmException {
    List<String> squeue =
        List.of(
            "squeue",
            "--all",
            "--noheader",
            "--states=all",
            "--user=" + userId(),
            "--Format=JobID:24,State:24,exit_code:16,Name:300,Reason:100");
    Map<String, SlurmJob> jobs = new HashMap<>();
    for (String line : run(squeue, Map.of())) {
      Matcher row = JOB_LINE.matcher(line.strip());
      if (row.matches() && row.group("name").startsWith(prefix)) {
        jobs.merge(row.group("name").substring(prefix.length()), jobOf(row), Slurm::latest);
      }
    }
    return jobs;
  }

  /**
   * Submits the script, and returns the job's id.
   *
   * @param secrets the values of the placeholders in the request's options
   * @param variables what the job inherits beside the user's environment
   */
  public long submit(
      JobRequest request, Path script, Map<String, String> secrets, Map<String, String> variables)
      throws SlurmException {
    List<String> sbatch = new ArrayList<>(List.of("sbatch", "--parsable"));
    request.options().forEach(option -> sbatch.add(Placeholder.fill(option, secrets)));
    sbatch.add(script.toString());
    for (String line : run(sbatch, variables)) {
      // The cluster's name may follow the id.
      String id = line.strip().replaceFirst(";.*", "");
      if (id.matches("\\d{1,18}")) {
        return Long.parseLong(id);
      }
    }
    throw new SlurmException("sbatch gave no answer", true);
  }

  public void cancel(Collection<Long> ids) throws SlurmException {
    if (!ids.isEmpty()) {
      List<String> scancel = new ArrayList<>(List.of("scancel", "--quiet"));
      ids.forEach(id -> scancel.add(id.toString()));
      run(scancel, Map.of());
    }
  }

  /** squeue gives the exit code as STATUS:SIGNAL, or in older releases as wait(2) does. */
  private static SlurmJob jobOf(Matcher row) {
    long code = Long.parseLong(row.group("code"));
    int status = (int) (code >> 8 & 0xFF);
    int signal = (int) (code & 0x7F);
    if (row.group("signal") != null) {
      status = (int) code;
      signal = Integer.parseInt(row.group("signal"));
    }
    return new SlurmJob(
        Long.parseLong(row.group("id")), row.group("state"), status, signal, row.group("reason"));
  }

  /** A job that is not over counts as later than any that is. */
  private static SlurmJob latest(SlurmJob one, SlurmJob other) {
    if (one.isOver() != other.isOver()) {
      return one.isOver() ? other : one;
    }
    return one.id() > other.id() ? one : other;
  }

  /** Returns the number, since a directory service may give Java no user name. */
  private static String userId() {
    try {
      return Integer.toUnsignedString(
          (Integer) Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the output. It goes through a file, since only part of a child's output is kept. */
  private List<String> run(List<String> command, Map<String, String> variables)
      throws SlurmException {
    try {
      Path output = Files.createTempFile("shakedown-slurm", "");
      try {
        List<String> wrapper =
            new ArrayList<>(List.of("sh", "-c", "exec \"$@\" >\"$0\"", output.toString()));
        wrapper.addAll(envCommand());
        Launch launch = Launch.of("slurm", command).variables(variables).under(wrapper);
        ToolRun.Result result = tools.run(launch, COMMAND_TIMEOUT);
        if (result.trouble() != null) {
          throw failureOf(command.get(0), result);
        }
        return new String(Files.readAllBytes(output), UTF_8).lines().toList();
      } finally {
        Files.delete(output);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the env(1) command that gives Slurm the user's environment, less what misleads it. */
  private List<String> envCommand() {
    List<String> env = new ArrayList<>(List.of("env"));
    for (String name : usersEnvironment.keySet()) {
      if (name.matches(MISLEADING_VARIABLES)) {
        env.addAll(List.of("-u", name));
      }
    }
    RESTORED_VARIABLES.forEach(name -> env.addAll(List.of("-u", name)));
    for (String name : RESTORED_VARIABLES) {
      if (usersEnvironment.containsKey(name)) {
        env.add(name + "=" + usersEnvironment.get(name));
      }
    }
    return env;
  }

  private static SlurmException failureOf(String command, ToolRun.Result result) {
    String errors =
        result
            .output()
            .lines()
            .map(line -> line.replaceFirst("^\\w+: (error|fatal): ", "").strip())
            .distinct()
            .limit(MAX_ERROR_LINES)
            .collect(joining("; "));
    if (errors.isBlank()) {
      return new SlurmException(command + " " + result.trouble(), result.timedOut());
    }
    return new SlurmException(
        command + ": " + ProcessSecrets.hideIn(errors), TEMPORARY_ERROR.matcher(errors).find());
  }
}
