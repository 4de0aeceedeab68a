package dev.shakedown.results.secret;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Decides, from its name and its value, whether a variable or an option holds a secret. */
public final class SecretNames {
  /**
   * Matches the word in a name that suggests a secret, such as "token" in "HF_TOKEN" or "api-key"
   * in "--api-key". It must be compiled to ignore case.
   */
  public static final String SECRET_WORD =
      "(?:passw(?:or)?d|(?<=_)pwd|passphrase|secret|token(?!s|iz)|credential|cookie|jwt"
          + "|(?:api|access|private|license|auth|ssh)[-_]?key|authorization"
          + "|(?<![a-z])(?:pass|auth|key)(?![a-z]))";

  private static final Pattern SECRET_WORD_IN_ANY_CASE =
      Pattern.compile(SECRET_WORD, Pattern.CASE_INSENSITIVE);

  /** Nearly all names have none of these, and are rejected without any pattern being tried. */
  private static final List<String> STEMS =
      List.of(
          "pass pw secret token credential cookie jwt auth bearer webhook key pat sig".split(" "));

  /** Finds the gaps between the words of "--api-key" or "dbPassword". */
  private static final Pattern WORD_BREAK = Pattern.compile("[^A-Za-z]+|(?<=[a-z])(?=[A-Z])");

  // The next four patterns search the result of wordsOf, such as "_db_password_".

  /** Finds "_pgpassword_" or "_mysql_pwd_". Almost any value under such a name is a secret. */
  private static final Pattern PASSWORD =
      Pattern.compile("passw(or)?d_|pass_?phrase_|[a-z]_(pwd|pw|pass)_$");

  /** Finds "_hf_token_" or "_api_key_", whose value is a secret unless it is a path or a count. */
  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "(secrets?|token|credentials?|cookie|jwt|authorization|bearer|webhook)_|^_pass_$"
              + "|(api|access|private|secret|licen[sc]e|auth|ssh)_?key_");

  /** Finds "_openai_key_" or "_auth_", whose value is a secret only if it looks like a key. */
  private static final Pattern POSSIBLE_CREDENTIAL = Pattern.compile("_(key|auth|pat|sig|pw)_$");

  /**
   * Finds the names of ordinary settings, such as "_eos_token_", "_sort_key_" or "_token_file_".
   */
  private static final Pattern SETTING =
      Pattern.compile(
          "_(max|min|num|no|n|use|skip|ask|disable|enable|per|eos|bos|pad|unk|sep|cls|mask|stop"
              + "|first|last|next|sort|cache|public|primary|partition|hash|compiler|render|llvm)"
              + "_(\\w+_)?(token|key|pass|password|auth)_$"
              + "|_(file|path|dir|sock|socket|id|ids|name|type|mode|method|limit|count|length|len"
              + "|size|budget|rate|latency|ttl|timeout|expiry|enabled|required|stdin|user|username"
              + "|helper|provider|endpoint|host|port|env|var|version|format)_$"
              + "|(?<!webhook)_ur[li]_$");

  // The remaining patterns match a whole value.

  /** Matches a blank, a switch such as "true", or asterisks that already hide the value. */
  private static final Pattern SWITCH =
      Pattern.compile("(?i)\\s*|[01]|true|false|yes|no|on|off|none|null|auto|\\*+");

  /** Matches what a shell or a hunt will expand, such as "$HF_TOKEN", "$(cat f)" or "{name}". */
  private static final Pattern REFERENCE =
      Pattern.compile("\\$([A-Z_][A-Z_\\d]*|[a-z_]+|\\d)|\\$[{(].*|`.*|\\{\\w+}", Pattern.DOTALL);

  /** Matches "~/k" or "/etc/SA.json", but not a base64 key, which has capitals and no dot. */
  private static final Pattern PATH =
      Pattern.compile("(~|\\.\\.?|\\$\\w+)/\\S*|/[a-z\\d_/-]*|/[\\w/-]*\\.[\\w./-]*");

  /** Matches a neural network's token or pass, such as "151643", "[PAD]" or "forward". */
  private static final Pattern MODEL_SETTING =
      Pattern.compile("\\d{1,6}|<[\\w/|]+>|\\[[A-Z]+]|(?i:forward|backward|fwd|bwd)");

  /** Matches a value with only one kind of character, such as "last_name" or "1.5". */
  private static final Pattern UNMIXED = Pattern.compile("[a-z_.-]+|[A-Z_.-]+|[\\d.]+");

  private static final int MIN_KEY_LENGTH = 6;
  private static final int MIN_LONG_KEY_LENGTH = 16;

  private SecretNames() {}

  /**
   * Returns whether a name has anything to do with secrets. This loose test is for deciding what
   * not to record at all, where a false alarm costs little.
   */
  public static boolean mentionsSecret(String name) {
    return SECRET_WORD_IN_ANY_CASE.matcher(name).find();
  }

  /** A value such as "password" cannot be told from the name that stands beside it. */
  static boolean isSecretWord(String value) {
    return SECRET_WORD_IN_ANY_CASE.matcher(value).matches();
  }

  /** Returns whether any value could be a secret under this name. */
  static boolean mayHoldSecret(String name) {
    String lowerCase = name.toLowerCase(Locale.ROOT);
    if (STEMS.stream().noneMatch(lowerCase::contains)) {
      return false;
    }
    String words = wordsOf(name);
    return !SETTING.matcher(words).find()
        && (PASSWORD.matcher(words).find()
            || CREDENTIAL.matcher(words).find()
            || POSSIBLE_CREDENTIAL.matcher(words).find());
  }

  /**
   * Returns whether this value is a secret. This strict test is for deciding what to replace, where
   * a false alarm damages a record. So it rejects a setting about secrets, such as TOKEN_FILE.
   */
  static boolean holdsSecret(String name, String value) {
    if (!mayHoldSecret(name) || !couldBeSecret(value)) {
      return false;
    }
    String words = wordsOf(name);
    if (PASSWORD.matcher(words).find()) {
      return true;
    }
    if (PATH.matcher(value).matches() || MODEL_SETTING.matcher(value).matches()) {
      return false;
    }
    return CREDENTIAL.matcher(words).find() || looksLikeKey(words, value);
  }

  /** Returns whether a value could be a secret under any name. */
  static boolean couldBeSecret(String value) {
    return !SWITCH.matcher(value).matches()
        && !REFERENCE.matcher(value).matches()
        && !Placeholder.isIn(value);
  }

  /** Returns the name of an environment variable for an option, such as API_KEY for --api-key. */
  static String variableFor(String name) {
    if (name.matches("[A-Za-z_]\\w*")) {
      return name;
    }
    return name.replaceFirst("^[^A-Za-z]+", "").replaceAll("\\W", "_").toUpperCase(Locale.ROOT);
  }

  /**
   * A bare --key is often a column or a cipher, so it needs a longer value than OPENAI_KEY does.
   */
  private static boolean looksLikeKey(String words, String value) {
    boolean hasSeveralWords = words.indexOf('_', 1) < words.length() - 1;
    if (UNMIXED.matcher(value).matches()) {
      return hasSeveralWords && value.length() >= MIN_LONG_KEY_LENGTH;
    }
    boolean isUserAndPassword = words.endsWith("_auth_") && value.contains(":");
    return isUserAndPassword
        || value.length() >= (hasSeveralWords ? MIN_KEY_LENGTH : MIN_LONG_KEY_LENGTH);
  }

  /** Returns a name in lower case, with an underscore before and after each word. */
  private static String wordsOf(String name) {
    return WORD_BREAK.matcher("_" + name + "_").replaceAll("_").toLowerCase(Locale.ROOT);
  }
}
