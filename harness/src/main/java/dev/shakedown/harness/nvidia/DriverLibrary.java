package dev.shakedown.harness.nvidia;

import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.StopTimeouts;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.nativekernels.NativeFile;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;

/** One of the driver's two libraries, and the probe that asks it what it sees. */
public enum DriverLibrary {
  CUDA,
  NVML;

  public Launch probe() {
    return Launch.withStatusLines(this + " probe", NativeFile.PROBE)
        .option("library", name().toLowerCase(Locale.ROOT))
        .variables(CudaVariables.WITHOUT_MPS)
        .with(StopTimeouts.SHORT);
  }

  /** Runs the probe. The stall is how long one call may take. */
  DriverProbeResult ask(Supervisor supervisor, Duration stall) throws IOException {
    return this == NVML
        ? NvmlProbe.ask(supervisor, stall)
        : ProbeOutput.of(probe(), supervisor, stall).result();
  }
}
