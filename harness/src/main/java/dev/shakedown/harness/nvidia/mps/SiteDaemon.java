package dev.shakedown.harness.nvidia.mps;

import dev.shakedown.harness.host.Host;
import java.nio.file.Files;
import java.nio.file.Path;

/** Says where to find the MPS daemon that the site runs, if it runs one. */
public record SiteDaemon(Path pipeFolder, Path logFolder) {
  public static SiteDaemon of(Host host) {
    return new SiteDaemon(
        Path.of(host.variable(Mps.PIPE_VARIABLE, "/tmp/nvidia-mps")).toAbsolutePath(),
        Path.of(host.variable("CUDA_MPS_LOG_DIRECTORY", "/var/log/nvidia-mps")));
  }

  public boolean isRunning() {
    return Files.exists(socket());
  }

  Path socket() {
    return pipeFolder.resolve("control");
  }
}
