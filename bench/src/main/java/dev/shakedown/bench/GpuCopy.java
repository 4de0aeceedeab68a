package dev.shakedown.bench;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.harness.nvidia.GpuRequirements;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.model.Metric;
import java.util.List;
import java.util.Optional;

/** The bandwidth of each way to move memory, where a bad riser or a slow link shows first. */
@AutoService(Scenario.class)
public final class GpuCopy implements Scenario {
  private static final String PEER = "peer";
  private static final List<String> ROUTES =
      List.of("h2d-pinned", "h2d-pageable", "d2h-pinned", "d2h-pageable", "d2d", PEER);
  private static final Axis<String> ROUTE =
      Axis.choice(
              "route", "host to device, device to host, within the device, or to another", ROUTES)
          .byHost(
              "every route, but peer only if there are several GPUs",
              host ->
                  ROUTES.stream()
                      .filter(
                          route ->
                              !route.equals(PEER) || GpuInventory.of(host).available().size() > 1)
                      .toList());
  private static final Axis<Integer> BYTES =
      Axis.bytes("bytes", "the size of a copy", 8, 1 << 30).byDefault("64MiB");
  private static final Metric BANDWIDTH =
      Metric.higher("bytes_per_second", "bandwidth", Metric.BYTES_PER_SECOND);

  /** As in {@code gpuloop/copy.c}. */
  private static final long ROUND_BYTES = 256 << 20;

  private static final int MAX_COPIES = 16;

  @Override
  public Spec spec() {
    return Spec.named(
            "gpu.copy", "Times copies to, from, within and between GPUs, and checks every byte.")
        .benchmark()
        .requirements("a GPU; two with peer access for route=peer")
        .onGpu(params -> GpuUse.of(1, 2 * round(params)).withPeer(params.value(ROUTE).equals(PEER)))
        .axes(ROUTE, BYTES, GpuLoop.WINDOW)
        .invalidWhen(
            params ->
                params.value(ROUTE).equals(PEER)
                    ? GpuRequirements.lackOfPeer(params)
                    : Optional.empty())
        .metrics(BANDWIDTH)
        .deadlines(params -> GpuLoop.deadlines(params, round(params)));
  }

  @Override
  public void run(Trial trial) {
    Child copier = trial.start(loop(trial.params())).awaitSuccess();
    trial.record(BANDWIDTH, 1e9 * copier.value("bytes") / copier.value("nanoseconds"));
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return GpuLoop.inShell(loop(params));
  }

  private static Launch loop(Params params) {
    return GpuLoop.of("copy", params, ROUTE, BYTES, GpuLoop.WINDOW);
  }

  private static long round(Params params) {
    long bytes = params.value(BYTES);
    return Math.max(bytes, Math.min(ROUND_BYTES, MAX_COPIES * bytes));
  }
}
