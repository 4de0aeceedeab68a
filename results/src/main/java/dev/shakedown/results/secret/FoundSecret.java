package dev.shakedown.results.secret;

/**
 * A secret, and where it starts in a text.
 *
 * @param name that of the option or variable that held it, or else its kind, such as URL_PASSWORD
 */
record FoundSecret(String name, String value, int start) {
  int end() {
    return start + value.length();
  }

  FoundSecret movedBy(int offset) {
    return new FoundSecret(name, value, start + offset);
  }
}
