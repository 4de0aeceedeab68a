package dev.shakedown.harness.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.harness.TrialFixture;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.ResourceUsage;
import dev.shakedown.results.model.SuccessCriteria;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A keeper that serves one trial after another must carry nothing between them. */
class KeeperReuseTest {
  @AutoClose private final TrialFixture fixture = new TrialFixture();

  private record Ended(long keeper, String output, Fault fault, ResourceUsage usage) {}

  @Test
  void variablesFoldersPatternsUsageAndDescriptorsStayBehind() throws Exception {
    String count = "ls /proc/$PPID/fd | wc -l";
    Ended first =
        run(
            shell(count + "; head -c 50000000 /dev/zero | tail -c 40000000 >/dev/null")
                .in("/proc")
                .variable("ODD", "one")
                .variable("HOME", "/odd")
                .judgedBy(new SuccessCriteria(List.of(0), List.of("drift"), List.of())));
    Ended second = run(shell(count + "; echo \"drift $ODD$HOME $(pwd -P)\""));

    assertThat(second.keeper()).isEqualTo(first.keeper());
    assertThat(second.fault()).isNull();
    assertThat(second.output().lines().toList().get(1))
        .isEqualTo("drift " + System.getenv().getOrDefault("HOME", "") + " /");
    assertThat(Integer.parseInt(second.output().lines().findFirst().orElseThrow()))
        .isLessThanOrEqualTo(Integer.parseInt(first.output().strip()));
    assertThat(first.usage().maxRssBytes()).isGreaterThan(40_000_000);
    assertThat(second.usage().maxRssBytes()).isLessThan(20_000_000);
  }

  @Test
  void aReusedKeeperStillFindsOrphansAndIsRetiredAfterAFault() throws Exception {
    Ended clean = run(shell("true"));
    Ended leaky = run(shell("setsid sleep 100 >/dev/null 2>&1 &"));
    Ended next = run(shell("true"));

    assertThat(leaky.keeper()).isEqualTo(clean.keeper());
    assertThat(leaky.fault().outcome()).isEqualTo(Outcome.LEAKED);
    assertThat(next.keeper()).isNotEqualTo(clean.keeper());
    assertThat(next.fault()).isNull();
  }

  @Test
  void theDeathOfAnIdleKeeperCostsNoTrial() throws Exception {
    long keeper = run(shell("true")).keeper();
    ProcessHandle.of(keeper).orElseThrow().destroyForcibly();
    while (ProcessHandle.of(keeper).isPresent()) {
      Thread.sleep(10); // until the test's own timeout
    }

    assertThat(run(shell("true")).fault()).isNull();
  }

  /** The pause lets the keeper close its own ends of the child's pipes. */
  private static Launch shell(String script) {
    return TrialFixture.shell("echo $PPID; sleep 0.1; " + script).in("/");
  }

  private Ended run(Launch launch) throws IOException, InterruptedException {
    Semaphore onEvent = new Semaphore(0);
    try (TrialProcesses processes =
        new TrialProcesses(
            fixture.supervisor, TrialFixture.LONG_DEADLINES, () -> false, onEvent::release)) {
      Child child = processes.startWithReusedKeeper(launch);
      while (!processes.isEmpty()) {
        onEvent.tryAcquire(50, TimeUnit.MILLISECONDS);
        processes.advance();
        if (processes.fault() != null) {
          processes.stop();
        }
      }
      String[] lines = child.output().split("\n", 2);
      return new Ended(
          Long.parseLong(lines[0]), lines[1], processes.fault(), processes.history().usage());
    }
  }
}
