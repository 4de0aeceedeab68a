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
 * A log of HdrHistogram's, in nanoseconds. Its intervals are of one process, and so make one trial
 * for each tag.
 */
final class HistogramLogReader {
  private static final Pattern INTERVAL =
      Pattern.compile("(?:Tag=([^,]*),)?[-\\d.]+,[\\d.]+,[\\d.]+,(\\S+)");
  private static final Pattern START = Pattern.compile("#\\[StartTime: (\\d{9,10})\\b.*");

  private HistogramLogReader() {}

  static boolean recognises(String text) {
    return text.contains("Interval_Compressed_Histogram")
        || text.contains(",HIST")
        || text.contains("#[Histogram log format");
  }

  /** Not by the library's reader, which takes a damaged line for the end of the log. */
  static void read(String text, ImportedRun run) {
    Map<String, Histogram> byTag = new LinkedHashMap<>();
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      try {
        take(lines.get(i).replace('\u00A0', ' ').strip(), byTag, run);
      } catch (BadInputException e) {
        throw e.at("line " + (i + 1));
      }
    }
    byTag.values().removeIf(histogram -> histogram.getTotalCount() == 0);
    byTag.forEach(
        (tag, histogram) ->
            run.add(
                "a histogram log",
                new PointKey("hlog", Map.of("tag", tag)),
                Map.of(),
                Map.of("latency", SparseHistogram.of(histogram))));
  }

  private static void take(String line, Map<String, Histogram> byTag, ImportedRun run) {
    Matcher start = START.matcher(line);
    if (start.matches() && run.started == null) {
      run.started = Instant.ofEpochSecond(Long.parseLong(start.group(1)));
    }
    if (line.isEmpty() || line.startsWith("#") || line.contains("StartTimestamp")) {
      return;
    }
    Matcher interval = INTERVAL.matcher(line);
    if (!interval.matches()) {
      throw new BadInputException("it is not a whole interval of a histogram log");
    }
    add(
        interval.group(2),
        byTag.computeIfAbsent(
            Objects.toString(interval.group(1), "none"), tag -> new Histogram(3)));
  }

  private static void add(String base64, Histogram sum) {
    try {
      ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(base64));
      // A cookie and a length come first. The library reads a histogram that is shorter than that.
      if (bytes.getInt(Integer.BYTES) > bytes.capacity() - 2 * Integer.BYTES) {
        throw new DataFormatException("it is cut off");
      }
      sum.add(Histogram.decodeFromCompressedByteBuffer(bytes, 0));
    } catch (DataFormatException | RuntimeException e) {
      throw new BadInputException(
          "its histogram is damaged or cut off, or is not of whole numbers", e);
    }
  }
}
