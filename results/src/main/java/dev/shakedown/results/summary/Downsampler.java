package dev.shakedown.results.summary;

import java.util.ArrayList;
import java.util.List;

/**
 * Keeps an even selection of any number of items in bounded memory. It keeps every nth item, and
 * doubles n whenever it is full.
 */
final class Downsampler<T> {
  private static final int MAX_KEPT = 256;

  private List<T> kept = new ArrayList<>();
  private long seen;
  private long stride = 1;

  void add(T item) {
    if (seen % stride == 0) {
      kept.add(item);
    }
    seen++;
    if (kept.size() == MAX_KEPT) {
      List<T> everyOther = new ArrayList<>();
      for (int i = 0; i < MAX_KEPT; i += 2) {
        everyOther.add(kept.get(i));
      }
      kept = everyOther;
      stride *= 2;
    }
  }

  List<T> kept() {
    return kept;
  }
}
