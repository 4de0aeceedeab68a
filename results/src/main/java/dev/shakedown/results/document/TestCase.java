package dev.shakedown.results.document;

import dev.shakedown.results.summary.Verdict;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One case of a {@link TestSuite}.
 *
 * @param verdict is null if the case was skipped
 * @param reasons why it did not pass; the first is its message
 */
public record TestCase(
    String group, String name, long durationNs, @Nullable Verdict verdict, List<String> reasons) {

  /** Returns a case that took no time of its own. */
  public static TestCase of(String group, String name, Verdict verdict, List<String> reasons) {
    return new TestCase(group, name, 0, verdict, reasons);
  }
}
