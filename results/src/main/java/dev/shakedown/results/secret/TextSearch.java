package dev.shakedown.results.secret;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds secrets in a shell script or in a program's output, by their form or by their context. */
final class TextSearch {
  /**
   * One way to recognise a secret, which is the first group of the pattern that matched. To save
   * time, the pattern is tried only on a text that contains the keyword.
   */
  private record Rule(String name, String keyword, Pattern pattern) {
    Rule(String name, String keyword, String regex) {
      this(name, keyword, Pattern.compile(regex));
    }
  }

  private static final int MAX_VALUE_LENGTH = 8192;

  /** Skips up to 30 arguments of the same command. */
  private static final String ARGUMENTS = "(?: ++[^\\s;|&]++){0,30}? ++";

  /** Matches a well-known command up to its password, such as "mysql -u me -p" or "sshpass -p ". */
  static final String PASSWORD_OPTION =
      "\\b(?:"
          + String.join(
              "|",
              "sshpass ++-p *+",
              "(?:mysql|mariadb)[a-z-]*+" + ARGUMENTS + "-p",
              "(?:docker|podman|nerdctl|skopeo|apptainer|singularity|helm)(?: registry)? login"
                  + ARGUMENTS
                  + "-p *+",
              "(?:redis|valkey)-(?:cli|benchmark)" + ARGUMENTS + "-a ++",
              "ipmitool" + ARGUMENTS + "-P *+")
          + ")";

  /** Each comment gives a text that the rule matches, with SECRET for what it finds. */
  private static final List<Rule> RULES =
      List.of(
          // redis://me:SECRET@db
          new Rule("URL_PASSWORD", "://", "://[^/\\s:@'\"]{0,200}+:([^/\\s'\"]{1,999})@"),
          // https://SECRET@example.org
          new Rule("URL_TOKEN", "://", "https?://([\\w.~%-]{20,999}+)@"),
          // https://hooks.slack.com/services/SECRET, or https://example.org/api/webhooks/SECRET
          new Rule(
              "WEBHOOK_PATH",
              "://",
              "://(?:(?:hooks\\.slack\\.com|hooks\\.zapier\\.com)/\\w++/|hc-ping\\.com/"
                  + "|api\\.telegram\\.org/bot|[^\\s'\"]{1,200}?/(?i:(?:incoming)?(?:web)?hook(?:s|b2)?)/"
                  + "(?=[\\w/@-]{0,200}?(?:[A-Z]|\\d)[\\w/@-]{7}))([\\w/@%:.=-]{8,999}+)"),
          // curl -s -u me:SECRET, with or without quotes
          new Rule(
              "USER_PASSWORD",
              "curl",
              "\\bcurl\\b[^\\n|;]{0,999}?\\s(?:-[a-zA-Z]{0,9}[uU] *|--(?:proxy-)?user[ =])"
                  + "(?:'[^':\\n]*+:([^'\\n]++)"
                  + "|\"[^\":\\n]*+:([^\"\\n]++)"
                  + "|[^\\s:]*+:([^\\s;'\"]++))"),
          // db_password: SECRET, as a whole line of YAML
          new Rule(
              "SETTING",
              ": ",
              "(?m)^\\h*+(?i:\\w{0,40}?(?:password|secret|(?:api|access|secret)_?key"
                  + "|(?:access|api|auth|hf)_token)): ++['\"]?([^\\s'\"]{4,999}+)['\"]?$"),
          // docker login -u me -p SECRET, with or without quotes
          new Rule(
              "PASSWORD",
              " -",
              PASSWORD_OPTION + "(?:'([^'\\n]++)'|\"([^\"\\n]++)\"|([^\\s;'\"]++))"),
          // Authorization: Basic SECRET, or just Bearer SECRET
          new Rule(
              "AUTHORIZATION",
              "",
              "(?i:authorization)['\"]?: *+['\"]?(?:(?i:bearer|basic|token|apikey|negotiate) ++"
                  + "([^\\s'\"]++)|([\\w.~+/=-]{16,}+))|\\bBearer ([\\w.~+/=-]{16,}+)"),
          // -----BEGIN RSA PRIVATE KEY----- SECRET -----END
          new Rule(
              "PRIVATE_KEY",
              "PRIVATE KEY",
              "-----BEGIN [A-Z ]*PRIVATE KEY-----\\s*+([^-]{16,}?)\\s*(?:-----END|\\z)"),
          // The keys of AWS, GitHub, Hugging Face, GitLab, OpenAI, Slack and NVIDIA have known
          // prefixes, and so do JSON web tokens.
          new Rule(
              "TOKEN",
              "",
              "(?<![\\w-])((?:AKIA|ASIA)[A-Z\\d]{16}\\b|(?:gh[pousr]_|hf_)[A-Za-z\\d]{30,}+"
                  + "|(?:github_pat_|glpat-|sk-|xox[abprs]-|nvapi-)(?=[\\w-]*?\\d)[\\w-]{20,}+"
                  + "|eyJ[\\w-]{8,}+\\.[\\w-]{8,}+\\.[\\w-]++)"));

  /** Matches a name up to the start of its value. */
  private static final Pattern NAME =
      Pattern.compile(
          "(?<![\\w.-])(?:"
              + "([\\w.-]{1,100}+)=(?!=)" // NAME=
              + "|(--?[A-Za-z][\\w.-]{1,100}+) ++(?!-)" // --name
              + "|([\\w.-]{1,100}+)\\\\?['\"]: *+(?=\\\\?['\"])" // "name":
              + "|([A-Za-z]++-[A-Za-z-]{1,100}+|Cookie): ++)"); // X-Api-Key:

  /** Matches a value. One without quotes ends where a shell, a list or a URL would end it. */
  private static final Pattern VALUE =
      Pattern.compile(
          "'\\\\''([^'\\n]++)'\\\\''" // '\''a b'\'', which is quoted inside quotes
              + "|'((?:[^'\\n]++|'\\\\''){1,99}+)'" // 'a b'
              + "|\\\\?\"([^\"\\n]+?)\\\\?\"" // "a b" or \"a b\"
              + "|([^\\s'\";|)]+?)(?=[\\s'\";|)]|[,&][\\w-]+=|[,&]+(?:\\s|$)|$)"); // ab

  /** Matches code in a traceback, such as the values of "token=args.token" and "token=read(f)". */
  private static final Pattern CODE =
      Pattern.compile("[a-z_]+(\\.[a-z_]+)+|[a-z_.]+[(\\[].*", Pattern.DOTALL);

  /** Matches ";cd" after "TOKEN=ab", but not the start of another assignment, such as ";B=1". */
  private static final Pattern REST_OF_WORD =
      Pattern.compile("[;|)](?![\\w ]{1,40}=)\\w[^\\s'\"]{0,999}+");

  private TextSearch() {}

  static List<FoundSecret> secretsIn(String text) {
    List<FoundSecret> found = new ArrayList<>();
    Matcher name = NAME.matcher(text);
    while (name.find()) {
      secretAfter(name, text).ifPresent(found::add);
    }
    for (Rule rule : RULES) {
      Matcher match = rule.pattern.matcher(text.contains(rule.keyword) ? text : "");
      while (match.find()) {
        int group = firstMatchedGroup(match);
        if (SecretNames.couldBeSecret(match.group(group))) {
          found.add(new FoundSecret(rule.name, match.group(group), match.start(group)));
        }
      }
    }
    return found;
  }

  /**
   * No shell reads a program's output, so a value there may go on past a semicolon. This returns
   * both readings of such a value, the longer first.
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

  private static Optional<FoundSecret> secretAfter(MatchResult nameMatch, String text) {
    String name = nameMatch.group(firstMatchedGroup(nameMatch));
    if (!SecretNames.mayHoldSecret(name)) {
      return Optional.empty();
    }
    int limit = Math.min(text.length(), nameMatch.end() + MAX_VALUE_LENGTH);
    Matcher valueMatch = VALUE.matcher(text).region(nameMatch.end(), limit);
    if (!valueMatch.lookingAt()) {
      return Optional.empty();
    }
    int group = firstMatchedGroup(valueMatch);
    String value = valueMatch.group(group);
    // In a list such as "ALL,A_TOKEN=ab,PATH", a value without quotes ends at the next comma.
    if (text.startsWith(",", nameMatch.start() - 1) && group == valueMatch.groupCount()) {
      value = value.split(",", -1)[0];
    }
    if (!SecretNames.holdsSecret(name, value) || isCode(name, value)) {
      return Optional.empty();
    }
    return Optional.of(new FoundSecret(name, value, valueMatch.start(group)));
  }

  private static boolean isCode(String name, String value) {
    return name.matches("[a-z_]+") && (name.equals(value) || CODE.matcher(value).matches());
  }

  private static int firstMatchedGroup(MatchResult match) {
    int group = 1;
    while (match.start(group) < 0) {
      group++;
    }
    return group;
  }
}
