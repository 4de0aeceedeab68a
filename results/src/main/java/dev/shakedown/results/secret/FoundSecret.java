package dev.shakedown.results.secret;

/**
 * A secret, and where it stands in a text.
 *
 * @param name of the option or variable that held it, or else of its kind
 */
record FoundSecret(String name, String value, int start) {
  int end() {
    return start + value.length();
  }

  FoundSecret movedBy(int offset) {
    return new FoundSecret(name, value, start + offset);
  }
}
