package dev.shakedown.harness.mpi;

import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.process.Launch;
import java.io.File;
import java.nio.file.Path;
import java.util.List;

/**
 * One MPI on a host, with which the rank program has been compiled.
 *
 * @param description what the library says about itself
 */
public record MpiInstallation(Host host, String mpicc, String description) {
  /** Any other MPI is taken to be derived from MPICH. */
  boolean isOpenMpi() {
    return description.contains("Open MPI");
  }

  /** Returns its name and version, such as {@code Open MPI v4.1.4}. */
  String version() {
    String line =
        description
            .lines()
            .filter(each -> each.matches(".*\\d\\.\\d.*"))
            .findFirst()
            .orElse("unknown");
    return line.replaceFirst(",.*", "").replaceAll("\\s+", " ").strip();
  }

  /**
   * Returns the path of another of its programs. Debian gives all the same suffix, as in
   * mpicc.mpich.
   */
  String tool(String name) {
    File wrapper = new File(mpicc);
    File withSuffix = new File(wrapper.getParent(), wrapper.getName().replace("mpicc", name));
    return (withSuffix.exists() ? withSuffix : new File(wrapper.getParent(), name)).getPath();
  }

  /** Returns the rank program, and compiles it if need be. */
  Path rankProgram(boolean withAsan) {
    return RankCompiler.of(host).compile(mpicc, withAsan);
  }

  boolean isCudaAware() {
    Launch ask =
        Launch.of("rank", List.of(rankProgram(false).toString(), "task=cuda"))
            .variables(Launcher.AS_ROOT);
    return host.tools().outputOf(ask).contains("CUDA-aware");
  }
}
