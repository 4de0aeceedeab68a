package dev.shakedown.results.imports;

import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.imports.run.ImportedRun;
import dev.shakedown.results.model.SparseHistogram;
import dev.shakedown.results.text.BadInputException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/**
 * Reads an HdrHistogram log whose values are nanoseconds. All its intervals come from one process,
 * so they are merged into one trial for each tag. The library's own reader is not used, because it
 * takes a damaged line for the end of the log.
 */
final class HistogramLogReader {
  /** Matches {@code Tag=A,0.127,1.007,2.769,HISTFAAAAEV42pNp}. The tag is optional. */
  private static final Pattern INTERVAL =
      Pattern.compile("(?:Tag=(?<tag>[^,]*),)?[-\\d.]+,[\\d.]+,[\\d.]+,(?<histogram>\\S+)");

  /** Matches {@code #[StartTime: 1799798400.000 (seconds since epoch), ...]}. */
  private static final Pattern START_TIME = Pattern.compile("#\\[StartTime: (\\d{9,10})\\b.*");

  private HistogramLogReader() {}

  static boolean recognises(String text) {
    return text.contains("Interval_Compressed_Histogram")
        || text.contains(",HIST")
        || text.contains("#[Histogram log format");
  }

  static void read(String text, ImportedRun run) {
    Map<String, Histogram> byTag = new LinkedHashMap<>();
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      try {
        readLine(lines.get(i).strip(), byTag, run);
      } catch (BadInputException e) {
        throw e.at("line " + (i + 1));
      }
    }
    byTag.values().removeIf(histogram -> histogram.getTotalCount() == 0);
    byTag.forEach(
        (tag, histogram) ->
            run.addTrial(
                "a histogram log",
                new PointKey("hlog", Map.of("tag", tag)),
                Map.of(),
                Map.of("latency", SparseHistogram.of(histogram))));
  }

  private static void readLine(String line, Map<String, Histogram> byTag, ImportedRun run) {
    Matcher startTime = START_TIME.matcher(line);
    if (startTime.matches() && run.started == null) {
      run.started = Instant.ofEpochSecond(Long.parseLong(startTime.group(1)));
    }
    if (line.isEmpty() || line.startsWith("#") || line.contains("StartTimestamp")) {
      return;
    }
    Matcher interval = INTERVAL.matcher(line);
    if (!interval.matches()) {
      throw new BadInputException("this line is not a complete interval of a histogram log");
    }
    String tag = Objects.toString(interval.group("tag"), "none");
    decodeInto(byTag.computeIfAbsent(tag, key -> new Histogram(3)), interval.group("histogram"));
  }

  private static void decodeInto(Histogram sum, String base64) {
    try {
      ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(base64));
      // The data starts with a cookie and a length. The library does not check that length.
      if (bytes.getInt(Integer.BYTES) > bytes.capacity() - 2 * Integer.BYTES) {
        throw new DataFormatException("the histogram is shorter than its stated length");
      }
      sum.add(Histogram.decodeFromCompressedByteBuffer(bytes, 0));
    } catch (DataFormatException | RuntimeException e) {
      throw new BadInputException(
          "the histogram is damaged or cut off, or its values are not integers", e);
    }
  }
}
