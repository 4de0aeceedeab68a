package dev.shakedown.results.folder;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a file of samples. Its column {@code row} names the row of trials.csv of each sample. */
final class SampleReader<T> {
  private record Line<T>(long rowNumber, T sample) {}

  private final LineCursor file;
  private final Function<String, Line<T>> parser;
  private @Nullable Line<T> next;
  private long offset;

  SampleReader(LineCursor file, Heading expected, Function<Heading.Row, T> sampleParser)
      throws IOException {
    this.file = file;
    Heading heading = file.readHeading(expected);
    parser =
        text -> {
          Heading.Row row = heading.parseRow(text);
          return new Line<>(row.longValue("row"), sampleParser.apply(row));
        };
    advance();
  }

  /** Returns the samples of this row of trials.csv. Rows must be asked for in order. */
  List<T> take(long rowNumber) throws IOException {
    List<T> samples = new ArrayList<>();
    while (next != null && next.rowNumber() <= rowNumber) {
      if (next.rowNumber() < rowNumber) {
        throw file.damaged("it is out of order");
      }
      samples.add(next.sample());
      advance();
    }
    return samples;
  }

  /** Returns where the last sample that was taken ends. */
  long offset() {
    return offset;
  }

  private void advance() throws IOException {
    offset = file.offset();
    next = file.next(parser);
  }
}
