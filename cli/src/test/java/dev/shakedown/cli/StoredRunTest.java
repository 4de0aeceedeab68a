package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A run folder of each format version must open, whole, for good. Never rewrite these fixtures. */
class StoredRunTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "format-1/suite,1",
    "format-1/hunt,3",
    "format-1/gpu,1",
    "format-1/ports,0",
    "format-1/fleet,1"
  })
  void opensWithTheResultsThatItWasWrittenWith(String name, int status) throws IOException {
    Path stored = Path.of("src/test/resources", name);
    for (String file : stored.toFile().list((parent, file) -> !file.equals("summary.json"))) {
      Files.copy(stored.resolve(file), folder.resolve(file));
    }
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();

    assertThat(
            Shakedown.execute(
                new PrintWriter(out), new PrintWriter(err), "report", folder.toString(), "--json"))
        .isEqualTo(status);

    assertThat(err.toString()).isEmpty();
    ObjectMapper json = new ObjectMapper();
    assertStillThere(
        "", json.readTree(stored.resolve("summary.json").toFile()), json.readTree(out.toString()));
  }

  /** Fields may be added, and messages reworded. */
  private static void assertStillThere(String pointer, JsonNode then, JsonNode now) {
    if (pointer.matches("/folder|.*/reasons|/knees/.*/text|.*/(limits|flags)/\\d+/text")) {
      return;
    }
    if (then.isObject()) {
      then.properties()
          .forEach(
              field ->
                  assertStillThere(
                      pointer + "/" + field.getKey(), field.getValue(), now.path(field.getKey())));
    } else if (then.isArray()) {
      assertThat(now.size()).as(pointer).isEqualTo(then.size());
      IntStream.range(0, then.size())
          .forEach(i -> assertStillThere(pointer + "/" + i, then.get(i), now.get(i)));
    } else if (then.isDouble()) {
      assertThat(now.asDouble(Double.NaN))
          .as(pointer)
          .isCloseTo(then.asDouble(), withinPercentage(1e-7));
    } else {
      assertThat((Object) now).as(pointer).isEqualTo(then);
    }
  }
}
