package dev.shakedown.results.model;

import java.io.Serializable;
import java.util.regex.Pattern;

/** A text in the two forms that a fault needs: one for its signature, and one for its detail. */
record Wording(String signature, String detail) implements Serializable {
  static final Wording NONE = same("");

  private static final Pattern NUMBER = Pattern.compile("(?<![\\w.])\\d+(\\.\\d+)?(e[-+]?\\d+)?");

  static Wording same(String text) {
    return new Wording(text, text);
  }

  /** The signature gets an N in place of each number. */
  static Wording masked(String text) {
    return new Wording(NUMBER.matcher(text).replaceAll("N"), text);
  }

  Wording plus(Wording next) {
    return new Wording(signature + next.signature, detail + next.detail);
  }

  Wording plus(String text) {
    return plus(same(text));
  }

  Wording plusDetail(String text) {
    return new Wording(signature, detail + text);
  }
}
