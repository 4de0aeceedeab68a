package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A fault in an imported file reaches every verdict, and the same file without it passes. */
class ImportedVerdictsTest {
  private static final String LOG_HEADER =
      """
      # Collective test starting: reduce_perf
      #  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong
          256     64  half    max     0  9.00   0.03   0.03      0  9.00   0.03   0.03      0
      """;
  private static final String COMPLETE_LOG =
      LOG_HEADER + "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 0.03\n";

  @TempDir Path folder;

  private String printed = "";

  @Test
  void aLogThatDiedOrWasCutOffNeverPasses() throws IOException {
    String thrice =
        COMPLETE_LOG + COMPLETE_LOG.replace("9.00", "9.01") + COMPLETE_LOG.replace("9.00", "9.02");
    for (int i = 1; i <= 6; i++) {
      load(thrice, "--node k" + i + " --time 2027-01-01 --out @fleet/" + i);
      load(thrice, "--node k1 --time 2027-01-0" + i + " --out @nights/" + i);
    }
    String tonight = "--node k1 --time 2027-01-07 --out @";
    load(thrice, tonight + "whole");
    load(thrice + LOG_HEADER, tonight + "cut");
    load(thrice + LOG_HEADER + "srun: error: k1: task 1: Bus error\n", tonight + "died");

    for (String command :
        new String[] {"report", "compare @nights/1", "accept @fleet", "trend @nights"}) {
      String out = command.equals("report") ? " --json" : " --json --out @verdict";
      assertThat(shakedown(command + " @whole" + out)).as(printed).isEqualTo(0);
      assertThat(shakedown(command + " @cut" + out)).as(printed).isEqualTo(3);
      assertThat(printed).contains("was cut off");
      assertThat(shakedown(command + " @died" + out)).as(printed).isEqualTo(1);
      assertThat(printed).contains("Bus error");
    }
    assertThat(shakedown("compare @cut @whole --json --out @verdict")).as(printed).isEqualTo(3);
  }

  @Test
  void oneSlowGpuFailsItsNode() throws IOException {
    StringBuilder table = new StringBuilder("host,gpu,tflops\n");
    for (int i = 0; i < 24; i++) {
      table.append("k" + i / 4 + "," + i % 4 + ",6" + (i == 14 ? "1" : "0") + "." + i % 7 + "\n");
    }
    table.append("Mean,,60.3\n");
    load(table.toString(), "--better higher --out @good");
    load(table.toString().replace("61.0", "52.0"), "--better higher --out @bad");

    assertThat(shakedown("accept @good --out @verdict")).as(printed).isEqualTo(0);
    assertThat(shakedown("accept @bad --out @verdict")).as(printed).isEqualTo(1);
    assertThat(printed).contains("k3").contains("GPU 2").doesNotContain("Mean");
  }

  @Test
  void eachBenchmarkOfAHistoryHasItsOwnTrend() throws IOException {
    StringBuilder table = new StringBuilder("time,benchmark,seconds\n");
    for (int day = 10; day < 24; day++) {
      table.append("2027-01-" + day + " 03:00,load," + (day < 17 ? "4.0" : "4.01") + "\n");
      table.append("2027-01-" + day + " 04:30,train,70\n");
    }
    load(table.toString(), "--better lower --out @good");
    load(table.toString().replace("4.01", "6.0"), "--better lower --out @bad");

    assertThat(shakedown("trend @good --json --out @verdict")).as(printed).isEqualTo(0);
    assertThat(shakedown("trend @bad --json --out @verdict")).as(printed).isEqualTo(1);
    assertThat(printed).contains("benchmark=load").doesNotContain("benchmark=train");
  }

  @Test
  void oneJmhCsvOnEachSideFailsOnlyFarBeyondItsErrorBars() throws IOException {
    String head = "Benchmark,Mode,Threads,Samples,Score,Score Error (99.9%),Unit\n";
    load(head + "a.B.c,avgt,1,25,50.0,1.0,ns/op\n", "--out @base");
    load(head + "a.B.c,avgt,1,25,0.100000,0.002000,us/op\n", "--out @doubled");
    load(head + "a.B.c,avgt,1,25,100.0,45.0,ns/op\n", "--out @noisy");
    load(head + "a.B.c,avgt,1,1,100.0,NaN,ns/op\n", "--out @once");
    load(head + "a.B.c,avgt,1,25,56.0,1.0,ns/op\n", "--out @near");
    load(head + "a.B.c,thrpt,1,25,50.0,1.0,ops/s\n", "--out @fast");
    load(head + "a.B.c,thrpt,1,25,25.0,1.0,ops/s\n", "--out @slow");

    assertThat(shakedown("compare @base @doubled --out @verdict")).as(printed).isEqualTo(1);
    assertThat(shakedown("compare @fast @slow --out @verdict")).as(printed).isEqualTo(1);
    for (String sides :
        new String[] {
          "@base @noisy", "@base @once", "@base @near", "@doubled @base", "@slow @fast"
        }) {
      assertThat(shakedown("compare " + sides + " --out @verdict")).as(printed).isEqualTo(3);
    }
  }

  private void load(String text, String options) throws IOException {
    Files.writeString(folder.resolve("input"), text);
    assertThat(shakedown("import @input " + options)).as(printed).isZero();
  }

  private int shakedown(String line) {
    StringWriter text = new StringWriter();
    PrintWriter both = new PrintWriter(text);
    int status = Shakedown.execute(both, both, line.replace("@", folder + "/").split(" "));
    printed = text.toString();
    return status;
  }
}
