package dev.shakedown.nativekernels;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PinningTest {
  private static final Simulation.Kernel KERNEL = new Simulation.Kernel(false, "best", true);

  private String allowed;

  @BeforeEach
  void readAllowedCpus() throws IOException {
    allowed = cpusOf(Path.of("/proc/self"));
  }

  /** With a single CPU there is nothing to choose, so no thread may be pinned. */
  @Test
  void eachThreadGetsACpuOfItsOwnUntilTheEnd() {
    boolean severalCpus = allowed.matches(".*[-,].*");
    Simulation simulation = new Simulation(64, KERNEL, 2, true, 1);
    List<String> during = cpusOfThreads("self");
    simulation.close();

    assertThat(during)
        .filteredOn(cpus -> !cpus.equals(allowed))
        .hasSize(severalCpus ? 2 : 0)
        .doesNotHaveDuplicates()
        .allMatch(cpus -> cpus.matches("\\d+"));
    assertThat(cpusOfThreads("self")).containsOnly(allowed);
  }

  @Test
  void noThreadLeavesTheCpusThatTheProcessWasGiven() throws IOException, InterruptedException {
    String given = allowed.replaceAll(".*[-,]", "");
    Process bound =
        new ProcessBuilder(
                "taskset",
                "-c",
                given,
                NativeFile.CALIBRATE.path().toString(),
                "threads=2",
                "window=300000000")
            .start();
    assertThat(bound.inputReader().readLine()).endsWith("phase peak");
    Set<String> seen = new HashSet<>();
    while (bound.isAlive()) {
      seen.addAll(cpusOfThreads(Long.toString(bound.pid())));
      bound.getInputStream().readNBytes(bound.getInputStream().available());
      Thread.sleep(5);
    }
    assertThat(seen).containsExactly(given);
  }

  private static List<String> cpusOfThreads(String process) {
    List<String> lists = new ArrayList<>();
    File[] threads = new File("/proc/" + process + "/task").listFiles();
    for (File thread : Objects.requireNonNullElse(threads, new File[0])) {
      try {
        lists.add(cpusOf(thread.toPath()));
      } catch (IOException ended) {
        continue;
      }
    }
    return lists;
  }

  private static String cpusOf(Path thread) throws IOException {
    return Files.readString(thread.resolve("status"))
        .replaceAll("(?s).*Cpus_allowed_list:\\s*(\\S+).*", "$1");
  }
}
