package dev.shakedown.results.secret;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds secrets in a shell script or in a program's output, by what stands beside them. */
final class TextSearch {
  /** The first group that matched is the value. The pattern is tried if the text has the hint. */
  private record Form(String name, String hint, Pattern pattern) {
    Form(String name, String hint, String pattern) {
      this(name, hint, Pattern.compile(pattern));
    }
  }

  /** Some more words of the same command. */
  private static final String WORDS = "(?: ++[^\\s;|&]++){0,30}? ++";

  /** A well-known program, up to the password that it takes after a one-letter option. */
  static final String PASSWORD_OPTION =
      "\\b(?:"
          + String.join(
              "|",
              "sshpass ++-p *+",
              "(?:mysql|mariadb)[a-z-]*+" + WORDS + "-p",
              "(?:docker|podman|nerdctl|skopeo|apptainer|singularity|helm)(?: registry)? login"
                  + WORDS
                  + "-p *+",
              "(?:redis|valkey)-(?:cli|benchmark)" + WORDS + "-a ++",
              "ipmitool" + WORDS + "-P *+")
          + ")";

  private static final List<Form> FORMS =
      List.of(
          new Form("URL_PASSWORD", "://", "://[^/\\s:@'\"]{0,200}+:([^/\\s'\"]{1,999})@"),
          new Form("URL_TOKEN", "://", "https?://([\\w.~%-]{20,999}+)@"),
          new Form(
              "WEBHOOK_PATH",
              "://",
              "://(?:(?:hooks\\.slack\\.com|hooks\\.zapier\\.com)/\\w++/|hc-ping\\.com/"
                  + "|api\\.telegram\\.org/bot|[^\\s'\"]{1,200}?/(?i:(?:incoming)?(?:web)?hook(?:s|b2)?)/"
                  + "(?=[\\w/@-]{0,200}?(?:[A-Z]|\\d)[\\w/@-]{7}))([\\w/@%:.=-]{8,999}+)"),
          new Form(
              "USER_PASSWORD",
              "curl",
              "\\bcurl\\b[^\\n"
                  + "|;]{0,999}?\\s(?:-[a-zA-Z]{0,9}[uU] *|--(?:proxy-)?user[ =])(?:'[^':\\n"
                  + "]*+:([^'\\n"
                  + "]++)|\"[^\":\\n"
                  + "]*+:([^\"\\n"
                  + "]++)|[^\\s:]*+:([^\\s;'\"]++))"),
          // A whole line of YAML, as a job prints with its settings.
          new Form(
              "SETTING",
              ": ",
              "(?m)^\\h*+(?i:\\w{0,40}?(?:password|secret|(?:api|access|secret)_?key"
                  + "|(?:access|api|auth|hf)_token)): ++['\"]?([^\\s'\"]{4,999}+)['\"]?$"),
          new Form(
              "PASSWORD",
              " -",
              PASSWORD_OPTION + "(?:'([^'\\n]++)'|\"([^\"\\n]++)\"|([^\\s;'\"]++))"),
          new Form(
              "AUTHORIZATION",
              "",
              "(?i:authorization)['\"]?: *+['\"]?(?:(?i:bearer|basic|token|apikey|negotiate) ++"
                  + "([^\\s'\"]++)|([\\w.~+/=-]{16,}+))|\\bBearer ([\\w.~+/=-]{16,}+)"),
          new Form(
              "PRIVATE_KEY",
              "PRIVATE KEY",
              "-----BEGIN [A-Z ]*PRIVATE KEY-----\\s*+([^-]{16,}?)\\s*(?:-----END|\\z)"),
          new Form(
              "TOKEN",
              "",
              "(?<![\\w-])((?:AKIA|ASIA)[A-Z\\d]{16}\\b|(?:gh[pousr]_|hf_)[A-Za-z\\d]{30,}+"
                  + "|(?:github_pat_|glpat-|sk-|xox[abprs]-|nvapi-)(?=[\\w-]*?\\d)[\\w-]{20,}+"
                  + "|eyJ[\\w-]{8,}+\\.[\\w-]{8,}+\\.[\\w-]++)"));

  /** A name that a value follows: NAME=, --name, "name": or a header such as X-Api-Key:. */
  private static final Pattern NAME =
      Pattern.compile(
          "(?<![\\w.-])(?:([\\w.-]{1,100}+)=(?!=)|(--?[A-Za-z][\\w.-]{1,100}+)"
              + " ++(?!-)|([\\w.-]{1,100}+)\\\\?['\"]:"
              + " *+(?=\\\\?['\"])|([A-Za-z]++-[A-Za-z-]{1,100}+|Cookie): ++)");

  /** A quoted value, or a bare one that ends where a shell, a list or a URL would end it. */
  private static final Pattern VALUE =
      Pattern.compile(
          "'\\\\''([^'\\n]++)'\\\\''|'((?:[^'\\n]++|'\\\\''){1,99}+)'|\\\\?\"([^\"\\n]+?)\\\\?\""
              + "|([^\\s'\";|)]+?)(?=[\\s'\";|)]|[,&][\\w-]+=|[,&]+(?:\\s|$)|$)");

  /** In a traceback, {@code token=args.token} and {@code token=read(file)} are code. */
  private static final Pattern CODE =
      Pattern.compile("[a-z_]+(\\.[a-z_]+)+|[a-z_.]+[(\\[].*", Pattern.DOTALL);

  private static final Pattern REST_OF_WORD =
      Pattern.compile("[;|)](?![\\w ]{1,40}=)\\w[^\\s'\"]{0,999}+");

  private static final int MAX_VALUE_LENGTH = 8192;

  private TextSearch() {}

  static List<FoundSecret> secretsIn(String text) {
    List<FoundSecret> found = new ArrayList<>();
    for (Matcher name = NAME.matcher(text); name.find(); ) {
      String typed = name.group(firstGroup(name));
      if (!SecretNames.isCandidate(typed)) {
        continue;
      }
      Matcher value =
          VALUE
              .matcher(text)
              .region(name.end(), Math.min(text.length(), name.end() + MAX_VALUE_LENGTH));
      if (value.lookingAt()) {
        int group = firstGroup(value);
        String secret = value.group(group);
        boolean inList = name.start() > 0 && text.charAt(name.start() - 1) == ',';
        if (inList && group == value.groupCount()) {
          secret = secret.split(",", -1)[0];
        }
        if (SecretNames.holdsSecret(typed, secret) && !isCode(typed, secret)) {
          found.add(new FoundSecret(typed, secret, value.start(group)));
        }
      }
    }
    for (Form form : FORMS) {
      if (text.contains(form.hint)) {
        for (Matcher match = form.pattern.matcher(text); match.find(); ) {
          int group = firstGroup(match);
          if (SecretNames.couldBeSecret(match.group(group))) {
            found.add(new FoundSecret(form.name, match.group(group), match.start(group)));
          }
        }
      }
    }
    return found;
  }

  /**
   * In a program's output no shell is at work, so a value may go on past a semicolon. Both readings
   * count, the longer first.
   */
  static List<FoundSecret> secretsInOutput(String text) {
    List<FoundSecret> found = new ArrayList<>();
    for (FoundSecret secret : secretsIn(text)) {
      Matcher rest = REST_OF_WORD.matcher(text).region(secret.end(), text.length());
      if (rest.lookingAt()) {
        found.add(new FoundSecret(secret.name(), secret.value() + rest.group(), secret.start()));
      }
      found.add(secret);
    }
    return found;
  }

  private static boolean isCode(String name, String value) {
    return name.matches("[a-z_]+") && (name.equals(value) || CODE.matcher(value).matches());
  }

  private static int firstGroup(MatchResult match) {
    int group = 1;
    while (match.start(group) < 0) {
      group++;
    }
    return group;
  }
}
