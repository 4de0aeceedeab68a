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

/** The latency of every message through CUDA IPC, the path of MPI and NCCL inside one GPU. */
@AutoService(Scenario.class)
public final class GpuIpc implements Scenario {
  private static final Axis<Integer> BYTES = MessageAxes.BYTES.byDefault(8, "1MiB");

  @Override
  public Spec spec() {
    return Spec.named(
            "gpu.ipc",
            "Bounces checked messages between two processes through a CUDA IPC buffer, and times"
                + " each as half of its round trip.")
        .benchmark()
        .requirements("a GPU")
        .onGpu(params -> GpuUse.of(2, params.value(BYTES)))
        .axes(BYTES, GpuLoop.WINDOW)
        .latencies(PingPongBenchmark.ONE_WAY)
        .deadlines(params -> GpuLoop.deadlines(params, 16L * params.value(BYTES)));
  }

  @Override
  public void run(Trial trial) {
    Child owner = trial.start(end("ipc-owner", trial.params()));
    Child peer =
        trial.start(end("ipc-peer", trial.params()).option("address", owner.text("address")));
    peer.awaitSuccess();
    trial.record(
        PingPongBenchmark.ONE_WAY, owner.awaitSuccess().latency(PingPongBenchmark.ONE_WAY.name()));
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    String script =
        "set -o pipefail; %s | { while read -r line; do echo \"$line\"; [[ $line != *' address '* ]] || %s\"${line##* }\" </dev/null & done; wait; }"
            .formatted(
                ShellTrial.line(end("ipc-owner", params)),
                ShellTrial.line(end("ipc-peer", params).option("address", "")));
    return Optional.of(ShellTrial.of(script, NativeFile.GPU));
  }

  private static Launch end(String task, Params params) {
    return GpuLoop.of(task, params, BYTES, GpuLoop.WINDOW);
  }
}
