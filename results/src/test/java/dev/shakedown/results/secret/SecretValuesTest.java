package dev.shakedown.results.secret;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretValuesTest {
  /** In the tables, an underscore between spaces separates two arguments. */
  private static final String ARGUMENT_SEPARATOR = " _ ";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          --env _ API_TOKEN=x _ x                     | --env _ API_TOKEN=<redacted:API_TOKEN> _ x
          --env=DB_PASSWORD=a b; c -d                 | --env=DB_PASSWORD=<redacted:DB_PASSWORD>
          job _ --password _ 1234 _ 1234              | job _ --password _ <redacted:PASSWORD> _ 1234
          job _ --api-key=k9 _ --api-key=k8           | job _ --api-key=<redacted:API_KEY> _ --api-key=<redacted:API_KEY_2>
          env _ PGPASSWORD=two words _ psql           | env _ PGPASSWORD=<redacted:PGPASSWORD> _ psql
          java _ -Ddb.password=pw                     | java _ -Ddb.password=<redacted:DDB_PASSWORD>
          sh _ -c _ A_TOKEN=ab job --token 'c d'; ls  | sh _ -c _ A_TOKEN=<redacted:A_TOKEN> job --token '<redacted:TOKEN>'; ls
          ssh _ n1 _ A_TOKEN=ab ./job                 | ssh _ n1 _ A_TOKEN=<redacted:A_TOKEN> ./job
          -p _ env=A=1 MY_SECRET=a;b B=2,none         | -p _ env=A=1 MY_SECRET=<redacted:MY_SECRET> B=2,none
          --param=t=ab,cd _ --env=A_TOKEN={t}         | --param=t=<redacted:A_TOKEN>,<redacted:A_TOKEN_2> _ --env=A_TOKEN={t}
          srun _ --export=ALL,A_TOKEN=ab,PATH         | srun _ --export=ALL,A_TOKEN=<redacted:A_TOKEN>,PATH
          job _ redis://:p@ss@db:6379/0               | job _ redis://:<redacted:URL_PASSWORD>@db:6379/0
          job _ https://h/x?a=1&access_token=ab&b=2   | job _ https://h/x?a=1&access_token=<redacted:access_token>&b=2
          curl _ -su _ me:p w _ h                     | curl _ -su _ me:<redacted:USER_PASSWORD> _ h
          sh _ -c _ curl -f --user "me:pw" h          | sh _ -c _ curl -f --user "me:<redacted:USER_PASSWORD>" h
          curl _ -H _ Authorization: Basic bWU6cHc=   | curl _ -H _ Authorization: Basic <redacted:AUTHORIZATION>
          curl _ -H _ X-Api-Key: abc                  | curl _ -H _ X-Api-Key: <redacted:X_API_KEY>
          curl _ -d _ {"password": "a b"}             | curl _ -d _ {"password": "<redacted:password>"}
          sh _ -c _ curl -d "{\\"api_key\\": \\"ab\\"}" | sh _ -c _ curl -d "{\\"api_key\\": \\"<redacted:api_key>\\"}"
          job _ https://hooks.slack.com/services/T0/B0/abcdef | job _ https://hooks.slack.com/services/<redacted:WEBHOOK_PATH>
          job _ https://chat.example/api/webhooks/12/abcdefgh | job _ https://chat.example/api/webhooks/<redacted:WEBHOOK_PATH>
          mysql _ -u _ me _ -pa b _ db                | mysql _ -u _ me _ -p<redacted:PASSWORD> _ db
          mysql _ -p _ db                             | mysql _ -p _ db
          docker _ login _ -u _ me _ -p _ abc         | docker _ login _ -u _ me _ -p _ <redacted:PASSWORD>
          docker _ run _ -p _ 80:80 _ image           | docker _ run _ -p _ 80:80 _ image
          sh _ -c _ redis-cli -h db -a abc; ls -a x   | sh _ -c _ redis-cli -h db -a <redacted:PASSWORD>; ls -a x
          /sbin/ipmitool _ -p _ 623 _ -P _ abc        | /sbin/ipmitool _ -p _ 623 _ -P _ <redacted:PASSWORD>
          sshpass _ -p _ abc _ ssh _ -p _ 2222 _ h    | sshpass _ -p _ <redacted:PASSWORD> _ ssh _ -p _ 2222 _ h
          --label _ OPENAI_KEY=ab12cd                 | --label _ OPENAI_KEY=<redacted:OPENAI_KEY>
          """)
  void aSecretInACommandGetsAPlaceholderAndCanBeRestored(String typed, String recorded) {
    List<String> words = List.of(typed.split(ARGUMENT_SEPARATOR, -1));
    SecretValues secrets = SecretValues.NONE.withThoseInArguments(words);
    List<String> hidden = secrets.hideArguments(words);

    assertThat(String.join(ARGUMENT_SEPARATOR, hidden)).isEqualTo(recorded);
    assertThat(secrets.withThoseInArguments(hidden).hideArguments(hidden)).isEqualTo(hidden);
    assertThat(Placeholder.fill(recorded, secrets.valuesOf(Placeholder.namesIn(recorded))))
        .isEqualTo(typed);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "env _ TOKENIZERS_PARALLELISM=false _ MAX_TOKENS=512 _ SSH_AUTH_SOCK=/tmp/ssh-Xy1/agent.7",
        "env _ PWD=/home/li _ OLDPWD=/tmp _ NCCL_IB_PKEY=0x7fff _ HF_HUB_DISABLE_IMPLICIT_TOKEN=1",
        "env _ GOOGLE_APPLICATION_CREDENTIALS=/etc/Cloud/sa.json _ AUTH_MODE=kerberos5",
        "job _ --max-tokens _ 100 _ --eos-token _ </s> _ --token-file _ t.txt _ --pass _ 2",
        "-p _ pass=forward,backward _ --image-token _ <image> _ --decode-token _ 151643",
        "job _ --password-stdin _ input _ --no-password _ db _ --use-auth-token _ model7b",
        "sort _ --key _ 2,2n _ --key=name _ -u _ a:b _ -p _ key=aes128,aes256",
        "sh _ -c _ A_TOKEN=$HF_TOKEN job --password \"$1\" --token=$(cat f)",
        "docker _ run _ -u _ 1000:1000 _ https://example.org:8443/hooks/overview",
        "job _ model(token=args.token, key=lambda x: x) _ --compiler-pass=inline"
      })
  void aSettingThatOnlyLooksLikeASecretIsKept(String typed) {
    List<String> words = List.of(typed.split(ARGUMENT_SEPARATOR, -1));
    assertThat(SecretValues.NONE.withThoseInArguments(words).hideArguments(words)).isEqualTo(words);
  }

  @Test
  void anInheritedSecretIsHiddenEverywhereUnlessThatWouldGarbleTheText() {
    SecretValues secrets =
        SecretValues.inEnvironment(
            Map.of(
                "HF_TOKEN", "plum/tree-0123456789",
                "DATABASE_URL", "postgres://me:quince@db/x",
                "SLURM_EXPORT_ENV", "ALL,MY_TOKEN=fig-77,OTHER",
                "SHAKEDOWN_SECRET_PROJECT", "manhattan",
                "DB_PASSWORD", "test",
                "POSTGRES_PASSWORD", "password",
                "TOKENIZERS_PARALLELISM", "false",
                "PWD", "/home/li"));

    assertThat(secrets.hide("xplum/tree-0123456789y plum%2Ftree-0123456789 plum/tree-01..."))
        .isEqualTo("x<redacted:HF_TOKEN>y <redacted:HF_TOKEN> <redacted:HF_TOKEN>...");
    assertThat(secrets.hide("[cut]\nee-0123456789 quince fig-77 manhattan DB_PASSWORD=test"))
        .doesNotContain("0123", "quince", "fig", "manhattan", "test");
    assertThat(secrets.hide("ee-0123456789 was refused")).startsWith("<redacted:HF_TOKEN> was");
    assertThat(secrets.hide("refused plum/N")).isEqualTo("refused <redacted:HF_TOKEN>");
    String harmless = "test --password is false in /home/li, with quinces";
    assertThat(secrets.hide(harmless)).isEqualTo(harmless);
  }

  @Test
  void aSecretInPrintedYamlIsHiddenButAMessageAboutOneIsKept() {
    String harmless =
        "PASS: test_ring\npassword: permission denied\nbad token: EOF\nsecret: null\n";
    String log = harmless + "db:\n  db_password: plum-1\n  api_key: 'plum-2'\nrefused plum-1";

    assertThat(SecretValues.NONE.withThoseInTexts(List.of(log)).hide(log))
        .startsWith(harmless)
        .doesNotContain("plum");
  }

  @Test
  void anOptionsSecretIsNamedAfterTheVariableThatHoldsIt() {
    List<String> words = List.of("job", "--token", "plum-1234");
    SecretValues exported = SecretValues.inEnvironment(Map.of("HF_TOKEN", "plum-1234"));
    String one = exported.withThoseInArguments(words).hideArguments(words).get(2);
    String other = SecretValues.NONE.withThoseInArguments(words).hideArguments(words).get(2);

    assertThat(one).isEqualTo("<redacted:HF_TOKEN>").isNotEqualTo(other);
    assertThat(Placeholder.withoutNames(one)).isEqualTo(Placeholder.withoutNames(other));
  }

  @Test
  void aReplayTakesASecretFromItsVariable() {
    assertThat(Placeholder.shellWord("A=<redacted:A>")).isEqualTo("A=\"$A\"");
    assertThat(Placeholder.shellWord("a b<redacted:A>c")).isEqualTo("'a b'\"$A\"c");
  }

  @Property(seed = "1", tries = 300)
  void aPasswordOfAnyCharactersIsHiddenAndCanBeRestored(
      @ForAll("text") String around, @ForAll("text") String rest) {
    String password = "Zq7kW3vX" + rest.replace("\\,", "");
    List<String> words = List.of("--password", password, around + password + around);
    SecretValues secrets = SecretValues.NONE.withThoseInArguments(words);
    List<String> hidden = secrets.hideArguments(words);

    assertThat(String.join(" ", hidden)).doesNotContain("Zq7kW3vX");
    assertThat(secrets.hide(around + password + around)).doesNotContain("Zq7kW3vX");
    assertThat(Placeholder.fill(hidden.get(1), secrets.valuesOf(List.of("PASSWORD"))))
        .isEqualTo(password);
  }

  @Provide
  Arbitrary<String> text() {
    return Arbitraries.strings().withChars("ab1 '\"$=:;,&@/<>{}\né-").ofMaxLength(30);
  }
}
