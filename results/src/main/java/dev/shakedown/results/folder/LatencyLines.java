package dev.shakedown.results.folder;

import dev.shakedown.results.model.SparseHistogram;
import dev.shakedown.results.model.TrialRecord;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes and parses {@code latency.hlog}, whose layout is fixed by HdrHistogram's log format. */
final class LatencyLines {
  static final String FIRST_LINES =
      """
      #[Histogram log format version 1.3]
      #[Values are nanoseconds. A tag is a trial's number and a latency's name.]
      "StartTimestamp","Interval_Length","Interval_Max","Interval_Compressed_Histogram"
      """;

  private static final Pattern TAG = Pattern.compile("Tag=(\\d+)/([^,]+),");

  private LatencyLines() {}

  static String write(TrialRecord trial) {
    StringBuilder lines = new StringBuilder();
    trial.latencies().forEach((name, histogram) -> lines.append(line(trial, name, histogram)));
    return lines.toString();
  }

  /** The format gives the start and the length in seconds, and the maximum in milliseconds. */
  private static String line(TrialRecord trial, String name, SparseHistogram histogram) {
    long maxNs =
        histogram.filled().stream().mapToLong(SparseHistogram.Bucket::nanos).max().orElse(0);
    return String.join(
            ",",
            "Tag=" + trial.number() + "/" + name,
            threeDecimals(trial.started().toEpochMilli(), 3),
            threeDecimals(trial.durationNs(), 9),
            threeDecimals(maxNs, 6),
            HistogramCodec.encode(histogram))
        + "\n";
  }

  private static String threeDecimals(long unscaled, int scale) {
    return BigDecimal.valueOf(unscaled, scale).setScale(3, RoundingMode.HALF_UP).toPlainString();
  }

  static void skipFirstLines(LineCursor file) throws IOException {
    for (String expected : FIRST_LINES.lines().toList()) {
      if (!expected.equals(file.readHeadingLine())) {
        throw file.damaged("it is not the heading that Shakedown wrote");
      }
    }
  }

  static Measurement<String, SparseHistogram> parse(String line) {
    Matcher tag = TAG.matcher(line);
    if (!tag.lookingAt()) {
      throw new IllegalArgumentException("it is not a tagged histogram");
    }
    return new Measurement<>(
        Long.parseLong(tag.group(1)),
        tag.group(2),
        HistogramCodec.decode(line.substring(line.lastIndexOf(',') + 1)));
  }
}
