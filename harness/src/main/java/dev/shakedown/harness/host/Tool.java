package dev.shakedown.harness.host;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.shakedown.harness.evidence.ToolRun;
import dev.shakedown.harness.nvidia.mps.Mps;
import dev.shakedown.harness.process.Launch;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Software beside the driver that a cluster's jobs use, and whether this host has it.
 *
 * @param path of its main program; null if that is not on the PATH
 * @param detail what more is known of it, or else how to get it
 */
public record Tool(
    @JsonIgnore String name,
    @Nullable String path,
    @Nullable String version,
    @Nullable String detail) {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** MPS, MPI and Slurm. It talks to no daemon. */
  public static List<Tool> all() {
    return List.of(mps(), mpi(), slurm());
  }

  public static Tool mps() {
    Path socket = Mps.sitePipeFolder().resolve("control");
    String daemon =
        Files.exists(socket)
            ? "a daemon's socket is at " + socket
            : "no daemon's socket is at " + socket;
    return find("nvidia-cuda-mps-control")
        .map(path -> new Tool("MPS", path, null, daemon))
        .orElse(
            new Tool(
                "MPS",
                null,
                null,
                "nvidia-cuda-mps-control comes with the driver: nvidia-compute-utils-VERSION on"
                    + " Ubuntu, nvidia-cuda-mps on Debian, nvidia-driver-cuda on RHEL"
                    + (Files.exists(socket) ? "; " + daemon : "")));
  }

  private static Tool mpi() {
    return find("mpirun")
        .or(() -> find("mpiexec"))
        .map(path -> new Tool("MPI", path, versionOf(path), null))
        .orElse(
            new Tool(
                "MPI", null, null, "load your site's MPI module, or install openmpi-bin or mpich"));
  }

  /** Its programs may ask the network for their configuration even to print a version. */
  private static Tool slurm() {
    String job = System.getenv("SLURM_JOB_ID");
    return find("srun")
        .map(
            path ->
                new Tool(
                    "Slurm", path, null, job == null ? "not inside a job" : "inside job " + job))
        .orElse(
            new Tool(
                "Slurm", null, null, "use a login node of the cluster, or install slurm-client"));
  }

  /** Open MPI gives it in its first line, and MPICH under a heading. */
  private static @Nullable String versionOf(String launcher) {
    ToolRun.Result reading =
        ToolCache.afresh(Launch.of("tool", List.of(launcher, "--version")), PATIENCE);
    String prefix = reading.output().startsWith("HYDRA") ? "Hydra " : "";
    return reading
        .output()
        .lines()
        .filter(line -> reading.trouble() == null && line.matches(".*\\d\\.\\d.*"))
        .map(line -> prefix + line.replaceFirst("^\\s*Version:", "").strip())
        .findFirst()
        .orElse(null);
  }

  /** On the PATH. */
  public static Optional<String> find(String program) {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(":"))
        .filter(folder -> folder.startsWith("/"))
        .map(folder -> new File(folder, program))
        .filter(file -> file.isFile() && file.canExecute())
        .map(File::getPath)
        .findFirst();
  }
}
