package dev.shakedown.results.summary;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * An even selection from a stream of any length: every nth item, where n doubles whenever it is
 * full.
 */
final class Downsampler<T> {
  private static final int MAX_KEPT = 256;

  private List<T> kept = new ArrayList<>();
  private long seen;
  private long stride = 1;

  void add(T item) {
    if (seen++ % stride == 0) {
      kept.add(item);
    }
    if (kept.size() == MAX_KEPT) {
      kept =
          IntStream.range(0, MAX_KEPT / 2)
              .mapToObj(i -> kept.get(2 * i))
              .collect(Collectors.toCollection(ArrayList::new));
      stride *= 2;
    }
  }

  List<T> kept() {
    return kept;
  }
}
