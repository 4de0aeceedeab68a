package dev.shakedown.harness.inventory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.harness.TrialFixture;
import dev.shakedown.harness.host.Host;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HostInventoryTest {
  @Test
  void agreesWithWhatTheShellSays() throws IOException {
    Map<String, String> host = HostInventory.take(Host.local());
    String script =
        "uname -n; uname -r; cat /proc/sys/kernel/pid_max; ulimit -n; echo $(($(getconf"
            + " _PHYS_PAGES) * $(getconf PAGESIZE)))";
    try (TrialFixture fixture = new TrialFixture()) {
      fixture.runClean(
          trial ->
              assertThat(trial.start(TrialFixture.shell(script)).awaitSuccess().output().lines())
                  .containsExactlyElementsOf(
                      Stream.of(
                              "host.name",
                              "kernel.release",
                              "limits.pid_max",
                              "limits.open_files",
                              "memory.total_bytes")
                          .map(host::get)
                          .toList()));
    }
  }
}
