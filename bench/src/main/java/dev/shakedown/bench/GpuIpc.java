package dev.shakedown.bench;

import com.google.auto.service.AutoService;
import dev.shakedown.bench.jmh.PingPongBenchmark;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.nativekernels.NativeFile;
import java.util.Optional;

/**
 * Measures the latency of messages through CUDA IPC, which MPI and NCCL use between processes on
 * one GPU. One process owns the buffer, and its peer maps it.
 */
@AutoService(Scenario.class)
public final class GpuIpc implements Scenario {
  private static final Axis<Integer> BYTES = MessageAxes.BYTES.byDefault(8, "1MiB");

  @Override
  public Spec spec() {
    return Spec.named(
            "gpu.ipc",
            "Measures the one-way latency of messages between two processes that share a GPU buffer"
                + " through CUDA IPC.")
        .benchmark()
        .requirements("a GPU")
        .onGpu(params -> GpuUse.of(2, params.value(BYTES)))
        .axes(BYTES, GpuLoop.WINDOW)
        .latencies(PingPongBenchmark.ONE_WAY)
        .deadlines(params -> GpuLoop.deadlines(params, 16L * params.value(BYTES)));
  }

  @Override
  public void run(Trial trial) {
    Child owner = trial.start(owner(trial.params()));
    Child peer = trial.start(peer(trial.params(), owner.text("address")));
    peer.awaitSuccess();
    owner.awaitSuccess();
    trial.recordFrom(owner, PingPongBenchmark.ONE_WAY);
  }

  /** The script starts the peer as soon as the owner prints its address. */
  @Override
  public Optional<ShellTrial> inShell(Params params) {
    String script =
        "set -o pipefail; %s | { while read -r line; do echo \"$line\"; [[ $line != *' address '* ]] || %s\"${line##* }\" </dev/null & done; wait; }"
            .formatted(ShellTrial.line(owner(params)), ShellTrial.line(peer(params, "")));
    return Optional.of(ShellTrial.of(script, NativeFile.GPU));
  }

  private static Launch owner(Params params) {
    return GpuLoop.of("ipc-owner", params, BYTES, GpuLoop.WINDOW);
  }

  private static Launch peer(Params params, String address) {
    return GpuLoop.of("ipc-peer", params, BYTES, GpuLoop.WINDOW).option("address", address);
  }
}
