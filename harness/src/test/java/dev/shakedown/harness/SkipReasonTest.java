package dev.shakedown.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.mpi.MpiAxes;
import dev.shakedown.harness.nvidia.Gpu;
import dev.shakedown.harness.nvidia.GpuAxis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests why points are skipped, on hosts that are described to the planner and never probed. */
class SkipReasonTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          compute_mode | default           | 2 |
          compute_mode | exclusive-process | 1 |
          compute_mode | exclusive-process | 2 | GPU 0 is in exclusive-process mode
          compute_mode | prohibited        | 1 | GPU 0 is in prohibited compute mode
          memory_bytes | 1073741824        | 2 |
          memory_bytes | 1073741824        | 3 | GPU 0 has too little memory
          capability   | 3.7               | 1 | GPU 0 is older than compute capability 5.0
          """)
  void aGpuMustSuitThePoint(String fact, String value, int contexts, String expected) {
    Host host = fixture().hostWithGpus("12.4", gpu(Map.of(fact, value)));

    assertReason(reasonOnGpu(host, GpuUse.of(contexts, 0)), expected);
  }

  @ParameterizedTest
  @CsvSource({
    "6.1, 12.4, 16,",
    "6.1, 12.4, 17, at most 16 clients",
    "9.0, 12.4, 49, at most 48 clients",
    "9.0, 13.1, 49,",
    "9.0, 13.1, 61, at most 60 clients"
  })
  void theClientLimitOfMpsDependsOnTheGpuAndTheDriver(
      String capability, String cuda, int clients, String expected) throws IOException {
    Host host =
        fixture()
            .withTool("nvidia-cuda-mps-control", "exit 1")
            .hostWithGpus(cuda, gpu(Map.of("capability", capability)));

    assertReason(reasonOnGpu(host, GpuUse.of(clients, 0).by(Sharing.MPS)), expected);
  }

  @Test
  void mpsMustBeInstalledAndTheSitesDaemonMustRun() throws IOException {
    Host host = fixture().hostWithGpus("12.4", gpu(Map.of()));
    GpuUse underSiteMps = GpuUse.of(1, 0).by(Sharing.MPS_SITE);

    assertReason(reasonOnGpu(host, GpuUse.of(1, 0).by(Sharing.MPS)), "MPS is not installed");
    assertReason(reasonOnGpu(host, underSiteMps), "no MPS daemon at " + folder);

    Files.createFile(folder.resolve("control"));
    assertReason(reasonOnGpu(host, underSiteMps), null);
    assertReason(
        reasonOnGpu(fixture().hostWithGpus("12.2", gpu(Map.of())), underSiteMps),
        "cannot confirm that a client is attached");
  }

  @Test
  void theGpuParameterTakesItsDefaultsAndItsUuidsFromTheHost() {
    Host host =
        fixture()
            .hostWithGpus(
                "12.4",
                new Gpu("0", false, Map.of("uuid", "GPU-aa11")),
                new Gpu("1", true, Map.of("uuid", "GPU-bb22")),
                new Gpu("2", true, Map.of("uuid", "GPU-cc33")));

    assertThat(GpuAxis.SINGLE.canonical(host, List.of("all"))).containsExactly("1", "2");
    assertThat(GpuAxis.SET.canonical(host, List.of("GPU-CC+01"))).containsExactly("1+2");
    assertReason(
        reasonOnGpu(host, GpuUse.of(1, 0)),
        "GPU 0 is not available to this process (available: 1, 2)");
  }

  @Test
  void mpiNeedsACompilerAndALauncherOfTheSameLibrary() throws IOException {
    HostFixture fixture = fixture();
    assertReason(reasonWithMpi(fixture.host()), "no MPI is on the PATH");

    fixture.withMpicc("Open MPI v4.1.4");
    assertReason(reasonWithMpi(fixture.host()), "there is no launcher at " + folder);

    fixture.withTool("mpiexec", "echo HYDRA");
    assertReason(reasonWithMpi(fixture.host()), "is not a launcher for Open MPI v4.1.4");

    fixture.withTool("mpiexec", "echo 'mpiexec (OpenRTE) 4.1.4'");
    assertReason(reasonWithMpi(fixture.host()), null);
  }

  @Test
  void aToolRunsOnlyWhenAPointNeedsItAndOnlyOnceForEachHost() throws IOException {
    Path calls = folder.resolve("calls");
    HostFixture fixture =
        fixture().withMpicc("MPICH Version: 4.0").withTool("mpiexec", "echo call >>" + calls);
    Host host = fixture.host();
    assertThat(calls).doesNotExist();

    reasonWithMpi(host);
    reasonWithMpi(host);
    assertThat(calls).hasContent("call");

    reasonWithMpi(fixture.host());
    assertThat(calls).hasContent("call\ncall");
  }

  private HostFixture fixture() {
    return new HostFixture(folder);
  }

  private static Gpu gpu(Map<String, String> facts) {
    Map<String, String> all = new HashMap<>(facts);
    all.put("uuid", "GPU-aa11");
    return new Gpu("0", true, all);
  }

  private static Optional<String> reasonOnGpu(Host host, GpuUse use) {
    return reason(Spec.named("test", "Tests.").onGpu(params -> use), host, Map.of("gpu", "0"));
  }

  private static Optional<String> reasonWithMpi(Host host) {
    Spec spec = MpiAxes.complete(MpiAxes.spec("test", "Tests."), params -> 2, params -> 0);
    return reason(spec, host, Map.of("mpi", "default", "transport", "default"));
  }

  private static Optional<String> reason(Spec spec, Host host, Map<String, String> values) {
    return TrialFixture.definitionOf(spec).skipReason(new Params(host, values));
  }

  /** Expects no reason if the text is null. */
  private static void assertReason(Optional<String> reason, String expectedText) {
    if (expectedText == null) {
      assertThat(reason).isEmpty();
    } else {
      assertThat(reason).get().asString().contains(expectedText);
    }
  }
}
