package dev.shakedown.harness.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class HangDetectorTest {
  private static final long SECOND = 1_000_000_000;

  private final ChildState child = new ChildState(Launch.of("job", List.of("true")), 0);
  private final long start = child.startedAtNs;
  private final HangDetector hangDetector =
      new HangDetector(new Deadlines(Duration.ofSeconds(10), Duration.ofSeconds(60)), start);

  @Test
  void silenceBecomesAHangAtTheStall() {
    assertThat(firstAlarm(0)).isEqualTo(10);
  }

  @Test
  void timeForWhichShakedownWasSuspendedDoesNotCount() {
    assertThat(hangDetector.check(start + SECOND, List.of(child))).isNull();
    assertThat(firstAlarm(3600)).isEqualTo(3610);
  }

  private long firstAlarm(long from) {
    return LongStream.range(from, from + 100)
        .filter(second -> hangDetector.check(start + second * SECOND, List.of(child)) != null)
        .findFirst()
        .orElseThrow();
  }
}
