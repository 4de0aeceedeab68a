package dev.shakedown.results.bundle;

import dev.shakedown.results.bundle.Redactor.Kind;
import dev.shakedown.results.secret.SecretNames;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The patterns by which private words give themselves away. */
final class RedactionPatterns {
  /** Each group that matched is a private word. */
  record Rule(Kind kind, Pattern pattern) {
    Rule(Kind kind, String... alternatives) {
      this(kind, Pattern.compile(String.join("|", alternatives), Pattern.MULTILINE));
    }
  }

  private static final String SECRET_NAME = "(?i:" + SecretNames.SECRET_WORD + ")[\\w-]{0,40}+";
  private static final String ASSIGNED = "[\"']?(?: ?= ?|: ?)";
  private static final String QUOTED = "\"([^\"$\\n][^\"\\n]{0,999}+)\"|'([^'\\n]{1,999}+)'";
  private static final String OPTION = "(?<![\\w-])--?[\\w-]{0,40}?" + SECRET_NAME + " +(?!-)";
  private static final String NAME = "([A-Za-z][\\w.-]{0,250}+)";
  private static final String HOMES = "/(?:home\\d?|homes|[Uu]sers)/";
  private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)";
  private static final String DOMAIN = "(?<![\\w./-])((?:[a-z][a-z\\d-]{0,62}+\\.){2,9}";

  private static final List<Rule> ANYWHERE =
      List.of(
          new Rule(
              Kind.SECRET, "(-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*+(?:-----END [A-Z ]*-----)?)"),
          new Rule(
              Kind.SECRET, "\\bBearer ([\\w.~+/=-]{8,})", "://[^/\\s:@]{1,200}:([^/\\s$]{1,200})@"),
          new Rule(
              Kind.SECRET,
              "\\b((?:AKIA|ASIA)[A-Z0-9]{16}|(?:gh[pousr]_|github_pat_|glpat-|sk-|xox[abprs]-|hf_|nvapi-)[\\w-]{16,}|eyJ[\\w-]{8,}\\.[\\w.-]{16,})"),
          // Long, and as mixed as only a random key is. A C++ symbol has an underscore in front.
          new Rule(
              Kind.SECRET,
              "(?<![\\w+/.-])(?=[a-zA-Z+/]*+\\d)(?=[a-z\\d+/]*+[A-Z])(?=[A-Z\\d+/]*+[a-z])([A-Za-z\\d+]{32,}+|(?!/)[A-Za-z\\d+/]{40})(?![\\w/])"),
          new Rule(Kind.HOME, "(?<![\\w.])((?:/[\\w.-]++){0,3}?" + HOMES + "[\\w.-]++)"),
          new Rule(Kind.USER, HOMES + "([\\w.-]++)", "^env\\.SLURM_JOB_(?:USER|ACCOUNT): (\\S++)"),
          new Rule(
              Kind.EMAIL,
              "(?<![\\w.+@-])([\\w.+-]{1,64}+@(?!GLIBC)[A-Za-z][\\w-]*+(?:\\.[A-Za-z][\\w-]*+)++)"),
          new Rule(
              Kind.ADDRESS,
              "(?<![\\w.])(?!127\\.|0\\.0\\.0\\.0)((?:"
                  + OCTET
                  + "\\.){3}"
                  + OCTET
                  + ")(?!\\.?\\w)"),
          new Rule(
              Kind.ADDRESS,
              "(?<![\\w:])([23f]\\p{XDigit}{3}:(?::?\\p{XDigit}{1,4}:){1,6}:?\\p{XDigit}{1,4})(?![\\w:])",
              // A usual prefix shows an address even if it is short, or if a label runs into it.
              "(?<!\\d)((?:f[cd]\\d\\p{XDigit}|f[cd]\\p{XDigit}\\d|fe[89c]0|[23]\\p{XDigit}{3})"
                  + "(?:(?::\\p{XDigit}{1,4}){7}|(?::\\p{XDigit}{1,4}){0,6}+::"
                  + "(?:\\p{XDigit}{1,4}(?::\\p{XDigit}{1,4}){0,5})?+))(?!\\w)"),
          new Rule(
              Kind.HOST,
              DOMAIN + "(?:com|org|net|edu|gov|mil|lan|local|internal|cluster))(?![\\w(-]|\\.\\w)",
              DOMAIN + "(?!(?:cc|cpp|cu|py|java|hpp|go|rs):)[a-z]{2,}+):\\d"),
          new Rule(Kind.HOST, "://[^/\\s]{1,1200}@" + NAME),
          new Rule(Kind.HOST, "\\s--(?:hosts?|nodelist)[ =]([A-Za-z][\\w.,:\\[\\]-]*+)"));

  /** In a program's source, {@code key=lambda} is no secret and {@code host=socket} no host. */
  static final List<Rule> IN_SOURCE =
      with(
          new Rule(Kind.SECRET, SECRET_NAME + ASSIGNED + "(?:" + QUOTED + ")"),
          new Rule(
              Kind.SECRET,
              "(?:(?<![\\w(,])[A-Z_]{0,40}?"
                  + SECRET_NAME
                  + "(?<![a-z])=|^[\\w ]{0,40}?"
                  + SECRET_NAME
                  + "=|"
                  + OPTION
                  + ")([\\w+/@!%.:-]++)(?![^\\s;])"),
          new Rule(Kind.HOST, "(?i:host(?:name)?)" + ASSIGNED + "[\"']" + NAME + "[\"']"));

  static final List<Rule> IN_OUTPUT =
      with(
          new Rule(
              Kind.SECRET,
              "(?:"
                  + SECRET_NAME
                  + ASSIGNED
                  + "|"
                  + OPTION
                  + ")(?:"
                  + QUOTED
                  + "|(?:Bearer |Basic )?+(?!\\$[A-Z_{(\\d])([^\\s\"'{(][^\\s\"']{0,999}+))"),
          new Rule(Kind.SECRET, "(?i:pass(?:word|phrase)): ([^\\s\"'].{0,200}+)$"),
          // How Open MPI and UCX, Hydra, NCCL, Slurm and ssh name a host.
          new Rule(
              Kind.HOST,
              "\\[(?!vdso|[\\w.-]*\\.(?:c|cc|cpp|cu|h|py|f90):)" + NAME + ":\\d",
              "\\[\\w{1,20}(?::\\d+){0,2}@" + NAME + "]",
              "(?<![\\w./-])" + NAME + "(?<!\\.c|\\.cc|\\.cpp|\\.cu|\\.h|\\.py):\\d+:\\d+ \\[\\d"),
          // How nccl-tests names one, in its list of ranks and when it fails.
          new Rule(
              Kind.HOST,
              "\\bPid +\\d+ on +" + NAME + " device",
              "(?<![\\w.-])" + NAME + "(?:: Test \\w+ failure| pid \\d+: Test failure)"),
          new Rule(
              Kind.HOST,
              "^srun: error: (\\S+): task",
              "@shakedown value host\\.\\d+ (\\S++)",
              "\\brank \\d+ on (?!node )" + NAME,
              " RUNNING AT " + NAME,
              "\\b(?:JOB|STEP) [\\d.]+ ON " + NAME,
              "\\b(?:on node|(?:on|to) host|resolve host(?:name)?:?|[Hh]ost(?:name)?[:=]) *"
                  + NAME
                  + "(?!\\()"),
          new Rule(
              Kind.HOST,
              "^env\\.SLURM\\w*(?:NODELIST|NODENAME|HOST|CLUSTER_NAME|TOPOLOGY_ADDR): (\\S++)"));

  private RedactionPatterns() {}

  private static List<Rule> with(Rule... more) {
    return Stream.concat(Stream.of(more), ANYWHERE.stream()).toList();
  }
}
