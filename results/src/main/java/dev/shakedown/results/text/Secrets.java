package dev.shakedown.results.text;

import java.util.regex.Pattern;

/** Recognises the names under which secrets are usually kept. */
public final class Secrets {
  /** A regular expression for a part of such a name, to be matched in any letter case. */
  public static final String NAME_PART =
      "(?:passw(?:or)?d|(?<=_)pwd|passphrase|secret|token(?!s|iz)|credential|cookie|jwt|(?:api|access|private|license|auth|ssh)[-_]?key|authorization|(?<![a-z])(?:pass|auth|key)(?![a-z]))";

  private static final Pattern NAME = Pattern.compile(NAME_PART, Pattern.CASE_INSENSITIVE);

  private Secrets() {}

  public static boolean isSecretName(String name) {
    return NAME.matcher(name).find();
  }
}
