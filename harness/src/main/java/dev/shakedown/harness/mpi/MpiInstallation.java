package dev.shakedown.harness.mpi;

import dev.shakedown.harness.host.Tool;
import dev.shakedown.harness.host.ToolCache;
import dev.shakedown.harness.host.ToolUnavailableException;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.text.BadInputException;
import java.io.File;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One MPI on this host, with which the ranks have been compiled.
 *
 * @param description what the library says of itself
 */
public record MpiInstallation(String mpicc, String description) {
  static final String DEFAULT = "default";

  private static final List<String> NAMES = List.of(DEFAULT, "openmpi", "mpich");
  private static final Pattern VERSION_ITEM = Pattern.compile("mpi\\.(.+)\\.version");
  private static final Map<String, MpiInstallation> FOUND = new TreeMap<>();

  /** The one spelling of a value of the axis. */
  static String canonical(String text) {
    String word = text.strip().toLowerCase(Locale.ROOT).replaceAll("[ -]", "");
    if (text.contains("/")) {
      return new File(text.strip()).toPath().toAbsolutePath().normalize().toString();
    }
    if (!NAMES.contains(word)) {
      throw new BadInputException(
          BadInputException.quote(text)
              + " is not openmpi, mpich, default, or a prefix such as /opt/openmpi-5");
    }
    return word;
  }

  /** Throws {@link ToolUnavailableException}. */
  static synchronized MpiInstallation named(String name) {
    return FOUND.computeIfAbsent(
        name,
        key -> {
          String mpicc =
              wrapperOf(name).orElseThrow(() -> new ToolUnavailableException(absence(name)));
          Launch asking =
              Launch.of("rank", List.of(RankProgram.of(mpicc, false).toString(), "task=version"));
          return new MpiInstallation(
              mpicc, ToolCache.require(asking, "the ranks that " + mpicc + " compiled do not run"));
        });
  }

  /** For the inventory: the version of each that this run has looked for. */
  public static synchronized Map<String, String> versions() {
    return FOUND.entrySet().stream()
        .collect(
            Collectors.toMap(
                each -> "mpi." + each.getKey() + ".version", each -> each.getValue().version()));
  }

  /** Looks for those that an earlier inventory names, so that the next has them to compare. */
  public static void lookFor(Set<String> items) {
    ToolUnavailableException.lookFor(items, VERSION_ITEM, MpiInstallation::named);
  }

  /** Anything else is taken for a descendant of MPICH. */
  boolean isOpenMpi() {
    return description.contains("Open MPI");
  }

  String version() {
    return description
        .lines()
        .filter(line -> line.matches(".*\\d\\.\\d.*"))
        .findFirst()
        .orElse("unknown")
        .replaceFirst(",.*", "")
        .replaceAll("\\s+", " ")
        .strip();
  }

  /** Another of its programs. Debian's end alike, as in mpicc.mpich and mpiexec.mpich. */
  String tool(String name) {
    File wrapper = new File(mpicc);
    File alike = new File(wrapper.getParent(), wrapper.getName().replace("mpicc", name));
    return (alike.exists() ? alike : new File(wrapper.getParent(), name)).getPath();
  }

  boolean isCudaAware() {
    return ToolCache.of(
            Launch.of("rank", List.of(RankProgram.of(mpicc, false).toString(), "task=cuda"))
                .variables(Launcher.AS_ROOT))
        .output()
        .contains("CUDA-aware");
  }

  /** One that a module has put on the PATH comes before the distribution's. */
  private static Optional<String> wrapperOf(String name) {
    if (name.startsWith("/")) {
      return executable(name + "/bin/mpicc");
    }
    return Tool.find("mpicc")
        .filter(
            found ->
                name.equals(DEFAULT)
                    || name.equals("openmpi")
                        == ToolCache.of(found, "--showme:version").output().contains("Open MPI"))
        .or(() -> Tool.find("mpicc." + name))
        .or(() -> executable("/usr/lib64/" + name + "/bin/mpicc"));
  }

  private static Optional<String> executable(String path) {
    return Optional.of(path).filter(file -> new File(file).isFile() && new File(file).canExecute());
  }

  private static String absence(String name) {
    return name.startsWith("/")
        ? "there is no " + name + "/bin/mpicc"
        : (name.equals(DEFAULT) ? "no MPI is on the PATH" : name + " is not installed")
            + "; load your site's MPI module, or install "
            + (name.equals("mpich")
                ? "libmpich-dev on Debian or mpich-devel"
                : "libopenmpi-dev on Debian or openmpi-devel")
            + " on RHEL";
  }
}
