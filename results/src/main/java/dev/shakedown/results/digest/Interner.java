package dev.shakedown.results.digest;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps one of each value that many runs have alike. Any thread may use it. */
final class Interner {
  private final Map<Object, Object> known = new ConcurrentHashMap<>();

  @SuppressWarnings("unchecked") // a value is only ever mapped to an equal one
  <T> T intern(T value) {
    return (T) known.computeIfAbsent(value, first -> first);
  }
}
