package dev.shakedown.results.imports.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shakedown.results.imports.ImportResult;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableTest {
  private static final String JMH_HEAD =
      "\"Benchmark\",\"Mode\",\"Threads\",\"Samples\",\"Score\",\"Score Error (99.9%)\",\"Unit\","
          + "\"Param: size\"\r\n";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          node,gpu,v~a,0,10~a,1,20                      | a table gpu=0 v:10~a table gpu=1 v:20
          node,GPU ID,v~a,0.0,10~a,1.0,20~a,all,30      | a table gpu=0 v:10~a table gpu=1 v:20
          node,gpu,serial,v~a,0,x1,10~a,1,x2,20         | a table gpu=0 v:10~a table gpu=1 v:20
          node,gpu,v~a,H100,10~b,A100,20                | a table v:10~b table v:20
          node,size,v~a,4KiB,10~a,1MiB,20               | a table size=4KiB v:10~a table size=1MiB v:20
          node,threads,run,v~a,2,1,10~a,2,2,20          | a table threads=2 v:15
          bytes,v~8,10~16,20                            | here table bytes=8 v:10~here table bytes=16 v:20
          date,size~2027-01-01,10                       | here table size:10
          node,driver,v~a,570.10,10                     | a table v:10
          commit,v~ab1,10~cd2,20                        | here table v:10~here table v:20
          node,redop,v~a,sum,10~a,max,20                | a table redop=sum v:10~a table redop=max v:20
          node,v~a,10~b,20~Average,15                   | a table v:10~b table v:20
          node,v~Total:,30~a,10~a Total,10~b,20~Max,20  | a table v:10~b table v:20
          node,v~max,10~mean1,20                        | max table v:10~mean1 table v:20
          date,v~2027-01-01,10~Median,10                | here table v:10
          note,node,v~,a,10~Mean,,10                    | a table v:10
          node,status,v~a,ok,10~b,FAILED,n/a~c,Timeout,x | a table v:10~b table failed~c table failed
          node,state,v~a,COMPLETED,10~b,NODE_FAIL,10    | a table v:10~b table failed
          node,v,exit code~a,10,0~b,10,139~c,10,0:9     | a table v:10~b table failed~c table failed
          node,v,passed~a,10,true~b,10,FALSE            | a table v:10~b table failed
          node,v,health~a,10,PASS~b,10,FAIL             | a table v:10~b table failed
          node,rack,slot,SLURM_JOB_ID,v~a,1,1,70,9~b,1,2,81,9~c,2,1,99,9 | a table v:9~b table v:9~c table v:9
          node,rank,v~a,0,1~a,1,2~b,2,3~b,3,4           | a table rank_order=0 v:1~a table rank_order=1 v:2~b table rank_order=0 v:3~b table rank_order=1 v:4
          node,uuid,v~a,w,1~a,x,2~b,y,3~b,z,4           | a table uuid_order=0 v:1~a table uuid_order=1 v:2~b table uuid_order=0 v:3~b table uuid_order=1 v:4
          node,a,b~n1,1,10~n2,2,20~n3,3,30              | n1 table a:1 b:10~n2 table a:2 b:20~n3 table a:3 b:30
          """)
  void columnsThatIdentifyRowsBecomeAxesAndSummaryRowsAreIgnored(String table, String points)
      throws IOException {
    assertThat(read(table).points()).containsExactly(points.split("~", -1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          node,v,bay~a,10,0~a,20,1~b,11,0~b,21,1                                  | bay
          node,index,v~a,0,10~a,1,20~b,0,11~b,1,21                                | index
          node,tile,v~a,100,10~a,250,20                                           | tile
          node,v,bay~a,1,100~a,2,101~b,3,100~b,4,101~c,5,100~c,6,101              | bay
          node,time,index,v~a,2027-01-01 01:00,0,1~a,2027-01-01 01:05,1,2~b,2027-01-01 01:00,0,3~b,2027-01-01 01:05,1,4 | index
          date,fill,v~2027-01-01,0.5,1~2027-01-02,0.6,9~2027-01-03,0.5,2~2027-01-04,0.6,8~2027-01-05,0.5,3~2027-01-06,0.6,7 | fill
          date,name,v~2027-01-01,night1,1~2027-01-02,night2,1~2027-01-03,night3,1 | name
          tile,v~1,10~2,20~4,15                                                   | tile
          build,v~debug,1~fast,9~debug,1~fast,9                                   | build
          job,v~io,10~solve,20                                                    | job
          date,job,v~2027-01-01,x,1~2027-01-02,y,9~2027-01-03,x,1~2027-01-04,y,9  | job
          date,size,v~2027-01-01,811,1~2027-01-02,815,1~2027-01-03,820,1          | size
          """)
  void anUnclearColumnIsRefusedUntilAnOptionGivesItsRole(String table, String column)
      throws IOException {
    assertThatThrownBy(() -> read(table))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("--as-axis " + column);
    TableOptions asAxis =
        new TableOptions(
            ImportResult.HIGHER.better(), List.of(), List.of(), List.of(column), null, null);
    assertThat(ImportResult.of(folder, asAxis, table.replace('~', '\n')).points())
        .hasSize(table.split("~", -1).length - 1)
        .allMatch(point -> point.contains(" " + column + "="));
  }

  @Test
  void partsThatWereTestedOneAfterAnotherAreNotRepeatsOfOnePart() throws IOException {
    String table =
        "node,time,uuid,v~a,2027-01-01 01:00,w,1~a,2027-01-01 01:05,x,2"
            + "~b,2027-01-01 01:00,y,3~b,2027-01-01 01:05,z,4";
    assertThat(read(table).runs()).map(run -> run.points().size()).containsExactly(2, 2);
  }

  @Test
  void aColumnThatBetterNamesIsAMetricWhateverItsHeading() throws IOException {
    Map<String, Metric.Better> better =
        Map.of("bytes", Metric.Better.LOWER, "time", Metric.Better.LOWER);
    TableOptions options = new TableOptions(better, List.of(), List.of(), List.of(), null, null);
    assertThat(ImportResult.of(folder, options, "node,bytes,time\na,7,3\n").points())
        .containsExactly("a table bytes:7 time:3");
  }

  @Test
  void testsThatRanOneAfterAnotherAreOneRunEvenIfOneIsMissing() throws IOException {
    ImportResult history =
        read(
            "timestamp,test,v~2027-01-01 23:00,x,1~2027-01-02 01:00,y,9~2027-01-03 01:00,y,9"
                + "~2027-01-03 23:00,x,1~2027-01-04 01:00,y,9");
    assertThat(history.runs()).map(run -> run.points().size()).containsExactly(2, 1, 2);
  }

  @Test
  void aRowWithNoMeasurementDoesNotPass() throws IOException {
    assertThat(read("node,gpu,v~a,0,10~a,1").verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(read("node,gpu,v~a,0,10~a,1,10").verdict()).isEqualTo(Verdict.PASS);
  }

  @Test
  void jmhCsvHasAPointForEachBenchmarkInOneUnit() throws IOException {
    String csv =
        JMH_HEAD
            + "\"a.Sort.run\",\"avgt\",1,5,1.500000,0.100000,\"us/op\",10\r\n"
            + "\"a.Sort.run:gc.alloc.rate\",\"avgt\",1,5,7.000000,NaN,\"MB/sec\",10\r\n"
            + "\"a.Sort.run\",\"avgt\",1,5,900.000000,NaN,\"ns/op\",20\r\n"
            + "\"a.Sum.run\",\"thrpt\",4,5,2.250000,0.100000,\"ops/ms\",\r\n";
    String withCommas = csv.replaceAll("(\\d+)\\.(\\d{6})", "\"$1,$2\"");
    String withSemicolons = csv.replace(',', ';').replaceAll("(\\d)\\.(\\d)", "$1,$2");
    for (String text :
        List.of(csv, csv.strip(), "```csv\n" + csv + "```\n", withCommas, withSemicolons)) {
      assertThat(read(text).points())
          .containsExactly(
              "here a.Sort.run mode=avgt threads=1 size=10 time_ns:1500",
              "here a.Sort.run mode=avgt threads=1 size=20 time_ns:900",
              "here a.Sum.run mode=thrpt threads=4 score:2250");
    }
    int lastRow = csv.indexOf("\"a.Sort.run\",\"avgt\",1,5,900");
    for (int length = lastRow + 1; length <= csv.indexOf(",20") + 1; length++) {
      String cut = csv.substring(0, length);
      assertThatThrownBy(() -> read(cut)).as(cut).isInstanceOf(BadInputException.class);
    }
  }

  @Test
  void jmhJsonThatLacksForksDoesNotPass() throws IOException {
    String json =
        """
        [{"benchmark": "a.B", "mode": "avgt", "forks": %d,
          "primaryMetric": {"scoreUnit": "ns/op", "rawData": [[1], [2]]}}]
        """;
    assertThat(read(json.formatted(3)).verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(read(json.formatted(2)).verdict()).isEqualTo(Verdict.PASS);
  }

  private ImportResult read(String table) throws IOException {
    return ImportResult.of(folder, ImportResult.HIGHER, table.replace('~', '\n'));
  }
}
