package dev.shakedown.harness.process;

import dev.shakedown.results.model.Fault;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramIterationValue;

/** Prints the status lines of a supervised JVM. {@code common/announce.c} does the same for C. */
public final class StatusLineWriter {
  private static final int BUCKETS_PER_LINE = 64;
  private static final int MAX_MESSAGE_LENGTH = 800;

  private StatusLineWriter() {}

  public static void phase(String name) {
    print("phase " + name);
  }

  /** Reports progress. Call it when a piece of work is complete, and never from a timer. */
  public static void beat() {
    print("beat");
  }

  public static void value(String name, double value) {
    print("value " + name + " " + value);
  }

  public static void latency(String name, Histogram histogram) {
    List<String> buckets = new ArrayList<>();
    for (HistogramIterationValue bucket : histogram.recordedValues()) {
      buckets.add(bucket.getValueIteratedTo() + ":" + bucket.getCountAtValueIteratedTo());
    }
    for (int from = 0; from < buckets.size(); from += BUCKETS_PER_LINE) {
      int to = Math.min(buckets.size(), from + BUCKETS_PER_LINE);
      print("latency " + name + " " + String.join(" ", buckets.subList(from, to)));
    }
  }

  public static void fault(Fault fault) {
    String message = Formats.line(fault.detail());
    String fields = fault.signal() == 0 ? "" : ";signal=" + fault.signal();
    int length = Math.min(message.length(), MAX_MESSAGE_LENGTH);
    print("fault " + fault.outcome() + fields + " " + message.substring(0, length));
  }

  public static void done() {
    print("done");
  }

  private static void print(String line) {
    System.out.println("@shakedown " + line);
  }
}
