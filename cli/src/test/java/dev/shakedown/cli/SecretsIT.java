package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** Tests that secrets stay off the disk. Each contains "plum", so one search finds any leak. */
class SecretsIT extends AbstractIT {
  /** This job fails after printing its secrets, and its second trial interrupts Shakedown once. */
  private static final String JOB =
      """
      echo "$API_TOKEN $2 $HF_TOKEN" >>seen
      if [ $SHAKEDOWN_TRIAL = 2 ] && mkdir stopped 2>/dev/null; then
        until [ $(wc -l <run/trials.csv) = 2 ]; do sleep 0.05; done
        kill -TERM $(cat pid); sleep 60
      fi
      echo "curl -u me:plum-in-log https://hooks.slack.com/services/T1/B2/plumhook; plum-in-log"
      echo "error: $(printf %130s | tr ' ' .) $HF_TOKEN was refused with $API_TOKEN and $2"
      exit 1\
      """;

  private static final String HUNT =
      "hunt --trials 2 --label db=redis://:plum-url@db --env API_TOKEN=plum.a1 %s -- ./job.sh"
          + " --password \"plum's b2\"";

  @Test
  void aHuntRecordsNoSecretAndItsTrialsGetTheRealOnesAlsoWhenResumed() throws Exception {
    user.writeScript("job.sh", JOB);
    user.with("HF_TOKEN", "plumtree.and.more.words.0123456789")
        .with("SLURM_EXPORT_ENV", "ALL,MY_TOKEN=plum-slurm");
    User.Done first =
        user.shell("echo $$ >pid; exec \"$SHAKEDOWN\" " + HUNT.formatted("--out run"));
    assertThat(first.expect(143).out() + first.err()).doesNotContain("plum");
    assertNoSecretIn("run");

    assertThat(user.run("hunt --resume run").expect(2).err())
        .contains("export PASSWORD=VALUE API_TOKEN=VALUE");
    user.shell("cp -r run copy");
    user.run(HUNT.formatted("--resume copy")).expect(1);
    JsonNode summary =
        user.shell("API_TOKEN=plum.new PASSWORD=plum-new \"$SHAKEDOWN\" hunt --resume run --json")
            .expect(1)
            .json();
    assertNoSecretIn("run copy");

    user.shell("API_TOKEN=t PASSWORD=p; " + summary.at("/results/0/signatures/0/replay").asText());
    assertThat(Files.readAllLines(user.home.resolve("seen")))
        .map(line -> line.replace(" plumtree.and.more.words.0123456789", ""))
        .containsExactly(
            "plum.a1 plum's b2",
            "plum.a1 plum's b2",
            "plum.a1 plum's b2",
            "plum.new plum-new",
            "t p");
  }

  @Test
  void aRunThatWasRecordedInClearLeaksIntoNoReportOrBundleAndStillResumes() throws Exception {
    user.writeScript(
        "job.sh", "echo \"$API_TOKEN\" >>seen; echo \"error: refused $API_TOKEN\"; exit 1");
    user.run("hunt --trials 2 --env API_TOKEN=plumtree --out run -- ./job.sh").expect(1);
    user.shell(
            """
            cd run && rm resume-check.json && sed -i '$d' trials.csv &&
            sed -i 's/"complete"/"interrupted"/' run.json &&
            sed -i 's/<redacted:API_TOKEN>/plumtree/g' run.json trials.csv evidence/*/*
            """)
        .expect(0);

    assertThat(user.run("report run").expect(1).out()).doesNotContain("plum");
    user.run("bundle run").expect(0);
    user.shell("tar xzf run/bundle.tar.gz").expect(0);
    assertNoSecretIn("shakedown-bundle run/report.html run/summary.* run/junit.xml run/*.prom");

    assertThat(user.shell("NCCL_P2P_DISABLE=1 \"$SHAKEDOWN\" hunt --resume run").expect(2).err())
        .contains("NCCL_P2P_DISABLE was unset and is now '1'");
    user.run("hunt --resume run").expect(1);
    assertThat(user.home.resolve("seen")).hasContent("plumtree\nplumtree\nplumtree");
    assertThat(user.run("report run").expect(1).out()).doesNotContain("plum");
    assertNoSecretIn("run/report.html run/summary.* run/junit.xml");
  }

  @Test
  void aFleetKeepsNoSecretOnDiskAndResumesOnlyUnderTheSameConditions() throws Exception {

    user.writeScript("job.sh", "echo \"$API_TOKEN $2\" | tee -a seen; exit 1");
    String login =
        """
        scontrol update nodename=n2 state=drain reason=dimm
        "$SHAKEDOWN" fleet --nodes 'n[1-2]' --out run hunt --trials 2 --env API_TOKEN=plum-a1 -- ./job.sh --password plum-b2
        scontrol update nodename=n2 state=resume
        "$SHAKEDOWN" fleet --resume run
        export API_TOKEN=plum-a1 PASSWORD=plum-b2
        NCCL_P2P_DISABLE=1 "$SHAKEDOWN" fleet --resume run
        "$SHAKEDOWN" fleet --resume run
        """;

    User.Done done = user.shellInSlurmCluster(login).expect(1);

    assertThat(done.err())
        .containsSubsequence("export API_TOKEN=VALUE PASSWORD=VALUE", "NCCL_P2P_DISABLE was unset");
    assertThat(done.out() + done.err()).doesNotContain("plum");
    assertThat(user.home.resolve("seen")).hasContent("plum-a1 plum-b2\nplum-a1 plum-b2");
    assertNoSecretIn("run");
  }

  private void assertNoSecretIn(String paths) throws Exception {
    assertThat(user.shell("grep -r plum " + paths).expect(1).out()).isEmpty();
  }
}
