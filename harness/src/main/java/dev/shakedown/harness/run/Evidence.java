package dev.shakedown.harness.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.process.Transcript;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.text.Display;
import dev.shakedown.results.text.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The files that are kept of a failed trial. */
final class Evidence {
  /** Of each signature at each point. More would show nothing new, and could fill the disk. */
  static final int MOST_KEPT = 5;

  private Evidence() {}

  static Map<String, byte[]> of(Point point, long seed, Fault fault, List<Transcript> transcripts) {
    Map<String, byte[]> files = new LinkedHashMap<>();
    for (Transcript transcript : transcripts) {
      files.put(
          (files.size() + 1) + "-" + transcript.role().replaceAll("\\W+", "-") + ".txt",
          transcript.text().getBytes(UTF_8));
    }
    String account =
        """
        outcome: %s
        cause: %s
        replay: %s
        processes, the likeliest culprit first: %s
        """
            .formatted(
                fault.outcome(),
                fault.detail(),
                replay(point, seed),
                String.join(" ", files.keySet()));
    files.put("trial.txt", account.getBytes(UTF_8));
    return files;
  }

  private static String replay(Point point, long seed) {
    List<String> words = new ArrayList<>(List.of("shakedown", "run", point.scenario()));
    point.params().forEach((axis, value) -> words.addAll(List.of("-p", axis + "=" + value)));
    words.addAll(List.of("--trials", "1", "--seed", Long.toString(seed)));
    words.addAll(List.of("--stall", Durations.format(Duration.ofNanos(point.stallNs()))));
    words.addAll(List.of("--timeout", Durations.format(Duration.ofNanos(point.timeoutNs()))));
    return words.stream().map(Display::shellWord).collect(joining(" "));
  }
}
