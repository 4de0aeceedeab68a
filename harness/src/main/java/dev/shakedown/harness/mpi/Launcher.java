package dev.shakedown.harness.mpi;

import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.host.Cpu;
import dev.shakedown.harness.host.ToolUnavailableException;
import dev.shakedown.results.text.BadInputException;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * A program that starts ranks, and the options that it needs. Ranks are dealt to the hosts in turn.
 */
record Launcher(Kind kind, String path) {
  static final String OWN = "mpiexec";
  static final Map<String, String> AS_ROOT =
      Map.of("OMPI_ALLOW_RUN_AS_ROOT", "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");

  /** The families of launchers, each of which has its own options. */
  enum Kind {
    OPEN_MPI_4,
    OPEN_MPI_5,
    HYDRA,
    SRUN
  }

  static String canonical(String text) {
    String word = text.strip().toLowerCase(Locale.ROOT);
    if (text.contains("/")) {
      return new File(text.strip()).getAbsolutePath();
    }
    if (!List.of(OWN, "mpirun", "srun").contains(word)) {
      throw new BadInputException(
          BadInputException.quote(text) + " is not mpiexec, srun, or the path of a launcher");
    }
    return word.replace("mpirun", OWN);
  }

  /** Finds the launcher of this name for an MPI, or throws {@link ToolUnavailableException}. */
  static Launcher of(String name, MpiInstallation mpi) {
    if (name.endsWith("/srun")) {
      return new Launcher(Kind.SRUN, name);
    }
    if (name.equals("srun")) {
      Optional<String> srun = mpi.host().tools().find(name);
      return new Launcher(
          Kind.SRUN,
          srun.orElseThrow(() -> new ToolUnavailableException("srun is not on the PATH")));
    }
    String path = name.equals(OWN) ? mpi.tool(OWN) : name;
    if (!new File(path).canExecute()) {
      throw new ToolUnavailableException(
          "there is no launcher at "
              + path
              + "; name one with -p launcher=PATH, or -p launcher=srun");
    }
    Kind kind = kindOf(mpi.host().tools().outputOf(path, "--version"));
    if (mpi.isOpenMpi() == (kind == Kind.HYDRA)) {
      throw new ToolUnavailableException(
          path
              + " is not a launcher for "
              + mpi.version()
              + ", and would start each rank as a job of its own");
    }
    return new Launcher(kind, path);
  }

  /** Returns the launcher's own variables. For a job on this host, it uses only loopback. */
  Map<String, String> variables(boolean local) {
    Map<String, String> variables = new TreeMap<>(isOpenMpi() ? AS_ROOT : Map.of());
    // Open MPI 5 refuses loopback on a host that has any other interface.
    if (local && kind == Kind.OPEN_MPI_4) {
      variables.put("OMPI_MCA_oob_tcp_if_include", "lo");
    }
    return variables;
  }

  /**
   * Returns the words that go before the program. The user's options replace those of the same
   * name.
   */
  List<String> words(MpiLaunchConfig config, int ranks, Set<String> exported) {
    List<String> hosts = config.hosts();
    List<List<String>> options =
        switch (kind) {
          case OPEN_MPI_4, OPEN_MPI_5 -> forOpenMpi(hosts, ranks);
          case HYDRA -> forHydra(hosts, ranks);
          case SRUN -> forSrun(hosts, config.mpi());
        };
    List<String> words = new ArrayList<>(List.of(path, "-n", Integer.toString(ranks)));
    List<String> usersOptions =
        config.launchArguments().stream().map(Launcher::optionName).toList();
    for (List<String> option : options) {
      if (!usersOptions.contains(optionName(option.get(0)))) {
        words.addAll(option);
      }
    }
    for (String variable : exported) {
      // Open MPI passes its own variables on by itself, and the other launchers pass on all.
      if (isOpenMpi() && !variable.startsWith("OMPI_")) {
        words.addAll(List.of("-x", variable));
      }
    }
    words.addAll(config.launchArguments());
    return words;
  }

  private static Kind kindOf(String versionText) {
    if (versionText.contains("OpenRTE") || versionText.matches("(?s).*\\(Open MPI\\) [1-4]\\..*")) {
      return Kind.OPEN_MPI_4;
    }
    return versionText.contains("Open MPI") ? Kind.OPEN_MPI_5 : Kind.HYDRA;
  }

  private static List<List<String>> forOpenMpi(List<String> hosts, int ranks) {
    if (hosts.isEmpty()) {
      return List.of(
          List.of("--oversubscribe"),
          List.of("--bind-to", ranks <= Cpu.usableCount() ? "core:overload-allowed" : "none"),
          List.of("--host", "localhost:" + Math.min(ranks, Cpu.usableCount())));
    }
    int slots = (ranks + hosts.size() - 1) / hosts.size();
    return List.of(
        List.of("--map-by", "node:OVERSUBSCRIBE"),
        List.of("--bind-to", "none"),
        List.of("--host", hosts.stream().map(host -> host + ":" + slots).collect(joining(","))));
  }

  private static List<List<String>> forHydra(List<String> hosts, int ranks) {
    if (hosts.isEmpty()) {
      return List.of(
          List.of("-launcher", "fork"),
          List.of("-hosts", "localhost"),
          List.of("-bind-to", ranks <= Cpu.usableCount() ? "core" : "none"));
    }
    return List.of(List.of("-hosts", String.join(",", hosts)), List.of("-ppn", "1"));
  }

  /** Without --kill-on-bad-exit, a step waits for ever for a rank that has crashed. */
  private static List<List<String>> forSrun(List<String> hosts, MpiInstallation mpi) {
    List<List<String>> options =
        new ArrayList<>(
            List.of(
                List.of("--kill-on-bad-exit=1"),
                List.of("--overcommit"),
                List.of("--distribution=cyclic"),
                List.of("--nodes=" + Math.max(1, hosts.size()))));
    if (!hosts.isEmpty()) {
      options.add(List.of("--nodelist=" + String.join(",", hosts)));
    }
    if (!mpi.host().environment().containsKey("SLURM_MPI_TYPE")) {
      options.add(List.of(mpi.isOpenMpi() ? "--mpi=pmix" : "--mpi=pmi2"));
    }
    return options;
  }

  private boolean isOpenMpi() {
    return kind == Kind.OPEN_MPI_4 || kind == Kind.OPEN_MPI_5;
  }

  private static String optionName(String option) {
    return option.replaceAll("^-+|=.*", "");
  }
}
