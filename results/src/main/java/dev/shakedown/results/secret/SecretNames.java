package dev.shakedown.results.secret;

import dev.shakedown.results.text.Secrets;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Decides from its name and its value whether a variable or an option holds a secret. A wrong yes
 * damages a record, so a setting that only concerns secrets, such as {@code TOKEN_FILE}, is a no.
 */
final class SecretNames {
  private static final Pattern WORD_BREAK = Pattern.compile("[^A-Za-z]+|(?<=[a-z])(?=[A-Z])");

  /** A name with none of these is passed over at once, as nearly all names are. */
  private static final List<String> STEMS =
      List.of(
          "pass",
          "pw",
          "secret",
          "token",
          "credential",
          "cookie",
          "jwt",
          "auth",
          "bearer",
          "webhook",
          "key",
          "pat",
          "sig");

  // These are matched against a name in lower case, with an underscore around each word.
  private static final Pattern PASSWORD =
      Pattern.compile("passw(or)?d_|pass_?phrase_|[a-z]_(pwd|pw|pass)_$");
  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "(secrets?|token|credentials?|cookie|jwt|authorization|bearer|webhook)_|^_pass_$"
              + "|(api|access|private|secret|licen[sc]e|auth|ssh)_?key_");
  private static final Pattern PERHAPS_CREDENTIAL = Pattern.compile("_(key|auth|pat|sig|pw)_$");
  private static final Pattern SETTING =
      Pattern.compile(
          "_(max|min|num|no|n|use|skip|ask|disable|enable|per|eos|bos|pad|unk|sep|cls|mask|stop"
              + "|first|last|next|sort|cache|public|primary|partition|hash|compiler|render|llvm)"
              + "_(\\w+_)?(token|key|pass|password|auth)_$"
              + "|_(file|path|dir|sock|socket|id|ids|name|type|mode|method|limit|count|length|len"
              + "|size|budget|rate|latency|ttl|timeout|expiry|enabled|required|stdin|user|username"
              + "|helper|provider|endpoint|host|port|env|var|version|format)_$"
              + "|(?<!webhook)_ur[li]_$");

  private static final Pattern SWITCH =
      Pattern.compile("(?i)\\s*|[01]|true|false|yes|no|on|off|none|null|auto|\\*+");

  /** A variable of the shell's, or an axis of a hunt. */
  private static final Pattern REFERENCE =
      Pattern.compile("\\$([A-Z_][A-Z_\\d]*|[a-z_]+|\\d)|\\$[{(].*|`.*|\\{\\w+}", Pattern.DOTALL);

  /** A key in base64 can start with a slash too, but it has capitals and no dot. */
  private static final Pattern PATH =
      Pattern.compile("(~|\\.\\.?|\\$\\w+)/\\S*|/[a-z\\d_/-]*|/[\\w/-]*\\.[\\w./-]*");

  /** A count, a token of a language model or its number, or a pass through a neural network. */
  private static final Pattern MODEL_SETTING =
      Pattern.compile("\\d{1,6}|<[\\w/|]+>|\\[[A-Z]+]|(?i:forward|backward|fwd|bwd)");

  private static final Pattern PLAIN_WORDS = Pattern.compile("[a-z_.-]+|[A-Z_.-]+|[\\d.]+");
  private static final int MIN_KEY_LENGTH = 6;
  private static final int MIN_UNQUALIFIED_KEY_LENGTH = 16;

  private SecretNames() {}

  /** Whether some values are secrets under this name. */
  static boolean isCandidate(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    for (String stem : STEMS) {
      if (lower.contains(stem)) {
        String words = wordsOf(name);
        return !SETTING.matcher(words).find()
            && (PASSWORD.matcher(words).find()
                || CREDENTIAL.matcher(words).find()
                || PERHAPS_CREDENTIAL.matcher(words).find());
      }
    }
    return false;
  }

  static boolean holdsSecret(String name, String value) {
    if (!isCandidate(name) || !couldBeSecret(value)) {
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

  /** Whether a value could be a secret under any name. */
  static boolean couldBeSecret(String value) {
    return !SWITCH.matcher(value).matches()
        && !REFERENCE.matcher(value).matches()
        && !Placeholder.isIn(value);
  }

  /** A stock value such as "password" cannot be told from the name that it stands beside. */
  static boolean isStockWord(String value) {
    return value.matches("(?i)" + Secrets.NAME_PART);
  }

  /** The name of the environment variable for an option, such as API_KEY for --api-key. */
  static String variableFor(String name) {
    if (name.matches("[A-Za-z_]\\w*")) {
      return name;
    }
    return name.replaceFirst("^[^A-Za-z]+", "").replaceAll("\\W", "_").toUpperCase(Locale.ROOT);
  }

  /** Programs have many a --key that is a column, a cipher or an index. */
  private static boolean looksLikeKey(String words, String value) {
    boolean qualified = words.indexOf('_', 1) < words.length() - 1;
    if (PLAIN_WORDS.matcher(value).matches()) {
      return qualified && value.length() >= MIN_UNQUALIFIED_KEY_LENGTH;
    }
    boolean userAndPassword = words.endsWith("_auth_") && value.contains(":");
    return userAndPassword
        || value.length() >= (qualified ? MIN_KEY_LENGTH : MIN_UNQUALIFIED_KEY_LENGTH);
  }

  private static String wordsOf(String name) {
    return WORD_BREAK.matcher("_" + name + "_").replaceAll("_").toLowerCase(Locale.ROOT);
  }
}
