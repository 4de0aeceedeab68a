package dev.shakedown.harness.nvidia.mps;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.harness.process.TimelineEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.NotBlank;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MpsLogTest {
  private static final Instant BEGAN = Instant.parse("2027-01-14T02:00:00Z");
  private static final String STAMP = "[2027-01-14 02:00:01.250 Other    74] ";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          User did not send valid credentials                                                  | harmless       | false
          Receive command failed, assuming client exit                                         | harmless       | false
          Server failed to receive command: EOF, assuming client {PID: 7, Context ID: 0} exit  | harmless       | false
          Volta MPS Server: Received new client request                                        | request        | false
          Received new client request from PID 7                                               | request        | false
          Status of client {7, 1} is ACTIVE                                                    | attached       | false
          Status of client {PID: 7, Context ID: 1} is ACTIVE                                   | attached       | false
          Volta MPS: Client disconnected                                                       | gone           | false
          Client process disconnected                                                          | gone           | false
          Client process 7 disconnected                                                        | gone           | false
          Client process 7 encountered a fatal GPU error.                                      | GPU fault      | true
          Client {PID: 7, Context: 1} encountered a fatal GPU error.                           | GPU fault      | true
          The following devices will be reset:                                                 | reset          | true
          Failed to accept new client. Maximum number of clients (48) reached.                 | full           | true
          Client termination succeeded.                                                        | terminated     | false
          Client termination failed with CUDA_ERROR_UNKNOWN.                                   | not terminated | true
          MPS server failed to start : no CUDA-capable device is detected                      | no server      | true
          Server encountered a fatal exception. Shutting down                                  | server died    | true
          Server 74 exited with status 1                                                       | server died    | true
          """)
  void eachWordingHasItsMeaning(String message, String label, boolean alarming) {
    assertThat(parse(STAMP + message))
        .containsExactly(
            new TimelineEntry(
                1_250_000_005, "MPS server 74", message + "  [" + label + "]", alarming));
  }

  @Test
  void unknownLinesStayAsTheyAreAndOnlyRoutineOnesAreDropped() {
    assertThat(
            parse(
                """
                [2027-01-14 02:00:02.000 Control 9] NEW UI
                [2027-01-14 02:00:02.000 Control 9] Server 74 exited with status 0

                [2027-13-45 02:00:03.000 Control 9] no such day
                """))
        .containsExactly(
            new TimelineEntry(
                2_000_000_005, "MPS control 9", "Server 74 exited with status 0", false),
            new TimelineEntry(
                2_000_000_005, "MPS", "[2027-13-45 02:00:03.000 Control 9] no such day", false));
  }

  @Test
  void timesAreInTheDaemonsZone() {
    assertThat(MpsLog.parse(STAMP + "Start", ZoneOffset.ofHours(-1), BEGAN, 0).get(0).atNs())
        .isEqualTo(3_601_250_000_000L);
  }

  @Property(tries = 300, seed = "1")
  void noLineIsLostWhereverItIsCut(
      @ForAll @NotBlank @CharRange(from = ' ', to = '~') String message, @ForAll byte cut) {
    String line = STAMP.substring(0, Math.floorMod(cut, STAMP.length() + 1)) + message;

    assertThat(parse(line))
        .singleElement()
        .matches(entry -> entry.text().contains(message.strip()));
  }

  @Test
  void onlyWhatALogGainedIsReadUnlessItWasRotated(@TempDir Path folder) throws IOException {
    Path log = Files.writeString(folder.resolve("control.log"), "old\nnew\n");

    assertThat(MpsLog.read(log, 4)).isEqualTo("new\n");
    assertThat(MpsLog.read(log, 400)).isEqualTo("old\nnew\n");
    assertThat(MpsLog.read(folder.resolve("server.log"), 0)).isEmpty();
  }

  private static List<TimelineEntry> parse(String text) {
    return MpsLog.parse(text, ZoneOffset.UTC, BEGAN, 5);
  }
}
