package dev.shakedown.results.imports.log;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shakedown.results.imports.ImportResult;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.summary.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ToolLogTest {
  private static final String NCCL_HEAD =
      """
      # Collective test starting: all_gather_perf
      # nThread 1 nGpus 2 minBytes 64 maxBytes 128 step: 2(factor) warmup iters: 1 iters: 9 agg iters: 1 validation: 1 graph: 0
      #  Rank  0 Group  0 Pid 41 on k7 device  0 [0000:1b:00] H100
      #  Rank  1 Group  0 Pid 41 on k7 device  1 [0000:1c:00] H100
      #   size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong
      """;
  private static final String NCCL_ROWS =
      """
            64      8 float   none    -1  11.00   0.01   0.01      0 12.00   0.01   0.01      0
           128     16 float   none    -1  13.00   0.01   0.01      0 14.00   0.01   0.01      0
      """;
  private static final String NCCL_END =
      "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 0.01 \n";
  private static final String NCCL = NCCL_HEAD + NCCL_ROWS + NCCL_END;
  private static final List<String> NCCL_POINTS =
      List.of(
          "here nccl.all_gather bytes=64 type=float redop=none root=-1 ranks=2 time_ns:11000",
          "here nccl.all_gather bytes=128 type=float redop=none root=-1 ranks=2 time_ns:13000");

  private static final String OSU_HEAD =
      "\n# OSU MPI Latency Test v7.3\n# Datatype: MPI_CHAR.\n# Size       Avg Latency(us)\n";
  private static final String OSU = OSU_HEAD + "16          1.25\n32          2.50\n";

  private static final String NBODY =
      """
      > Windowed mode
      > 1 Devices used for simulation
      GPU Device 0: "Hopper" with compute capability 9.0
      4096 bodies, total time for 10 iterations: 2.000 ms
      = 83.886 billion interactions per second
      = 1677.722 single-precision GFLOP/s at 20 flops per interaction
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s\r",
        " 0: %s",
        "[1,0]<stdout>:%s",
        "Wed Jan 13 02:00:01 2027<stdout>:%s",
        "Wed Jan  6 02:00:01 2027[1,0]<stdout>:%s",
        "[Wed Jan 13 02:00:01 2027][prterun-k7-90@1,0][k7:91]<stdout>: %s",
        "[0] %s",
        "k7: %s",
        "k7: 0: %s",
        "k7.log:%s",
        "[default0]:%s",
        "[pod/job-launcher-x2/main] 2027-01-13T02:00:01.123456789Z %s",
        "2027-01-13T02:00:01.5+01:00 stdout F [1,0]<stdout>:%s",
        "bench-1  | %s",
        "[2027-01-13 02:00:01] %s",
        "Jan 13 02:00:01 k7 run.sh[812]: %s",
        "nightly\tRun the tests\t2027-01-13T02:00:01.1234567Z %s",
        "1799805601.25 %s",
        "\u001B[0K\u001B[32;1m%s\u001B[0m\r\r"
      })
  void prefixesAndColourCodesAreIgnored(String form) throws IOException {
    String log = NCCL + OSU + NBODY;
    ImportResult prefixed = read(formatEachLine(form, log));
    assertThat(prefixed.points()).hasSize(5).isEqualTo(read(log).points());
    assertThat(prefixed.verdict()).isEqualTo(Verdict.PASS);
    assertThat(read(formatEachLine(form, OSU + "Segmentation fault\n")).failures())
        .containsExactly(Outcome.CRASHED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          CRASHED | [k7:41] *** Process received signal ***~[k7:41] Signal: Bus error (7)
          CRASHED | [k7:41:0:41] Caught signal 11 (Segmentation fault: address not mapped)
          CRASHED | Primary job  terminated normally, but 1 process returned~mpirun noticed that process rank 1 with PID 0 on node k7 exited on signal 9 (Killed).
          CRASHED | =   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES~YOUR APPLICATION TERMINATED WITH THE EXIT STRING: Killed (signal 9)
          CRASHED | slurmstepd: error: Detected 1 oom_kill event in StepId=7.0.
          CRASHED | srun: error: k7: task 1: Aborted
          CRASHED | job.sh: line 4:  4100 Killed                  ./bench
          CRASHED | k7: rank 1 died from signal 9
          CRASHED | [k7:mpispawn_0][child_handler] MPI process (rank: 0, pid: 41) terminated with signal 9 -> abort job
          FAILED  | mpirun was unable to launch the specified application as it could not access
          HUNG    | k7: Test timeout (30s) common.cu:523
          FAILED  | k7: Test NCCL failure common.cu:401 'remote process exited'~ .. k7 pid 41: Test failure common.cu:590
          FAILED  | k7: Test CUDA failure common.cu:90 'uncorrectable ECC error encountered'
          FAILED  | CUDA error at bodysystemcuda_impl.h:191 code=700(cudaErrorIllegalAddress)
          FAILED  | slurmstepd: error: *** STEP 7.0 ON k7 CANCELLED AT 2027-01-13T02:00:00 DUE TO TIME LIMIT ***~srun: error: k7: task 0: Killed
          FAILED  | MPI_ABORT was invoked on rank 1 in communicator MPI_COMM_WORLD
          FAILED  | Abort(11) on node 1: application called MPI_Abort~YOUR APPLICATION TERMINATED WITH THE EXIT STRING: Segmentation fault (signal 11)
          FAILED  | [k7:41] *** An error occurred in MPI_Waitall
          FAILED  | The user-provided time limit for job execution has been reached:
          FAILED  | srun: error: k7: tasks 0-1: Exited with exit code 3
          FAILED  | pdsh@login: k7: ssh exited with exit code 1
          WRONG   | DATA VALIDATION ERROR: osu_latency exited with status 1 on message size 32.
          """)
  void aLogWithAFailureMessageFails(Outcome outcome, String ending) throws IOException {
    for (String start : List.of(OSU, OSU_HEAD, NCCL_HEAD + NCCL_ROWS, NCCL, "> Windowed mode\n")) {
      ImportResult run = read(start + ending.replace('~', '\n') + "\n");
      assertThat(run.failures()).as(start).containsExactly(outcome);
      assertThat(run.verdict()).isEqualTo(Verdict.FAIL);
    }
  }

  @Test
  void harmlessMessagesDoNotFailALog() throws IOException {
    String noise =
        """
        + grep -c 'Segmentation fault' old.log
        SLURM_OOM_KILL_STEP=0
        job.sh: line 9:  4100 Terminated              nvidia-smi dmon > gpus.log
        [k7:40] 1 more process has sent help message help-mpi-btl-openib.txt / error in device init
        slurmstepd: error: couldn't chdir to `/home/a': going to /tmp instead
        WARNING: There was an error initializing an OpenFabrics device.
        k7:41:52 [0] misc/ibvwrap.cc:94 NCCL WARN Call to ibv_open_device failed
        k7:41:52 [0] NCCL INFO comm 0x55 rank 0 nranks 2 - Abort COMPLETE
        [1799805601.1] [k7:41:0] tag_match.c:61 UCX  WARN  unexpected tag-receive descriptor
        """;
    ImportResult run =
        read(noise + NCCL_HEAD + noise + NCCL_ROWS + NCCL_END + noise + OSU + "2\n" + noise);
    assertThat(run.verdict()).isEqualTo(Verdict.PASS);
    assertThat(run.points()).hasSize(4).startsWith(NCCL_POINTS.toArray(String[]::new));
  }

  @Test
  void aLogThatIsCutOffIsInconclusiveWhateverFollowsIt() throws IOException {
    List<String> logs =
        List.of(
            NCCL_HEAD,
            NCCL_HEAD + NCCL_ROWS,
            NCCL_HEAD + NCCL_ROWS + NCCL,
            NCCL_HEAD + "      64      8 float   none    -1  11." + NCCL,
            NCCL.replace("13.00", "1 3.00"),
            OSU_HEAD,
            OSU_HEAD + OSU,
            OSU + "64",
            OSU + "64          3.",
            OSU + "64          3.1" + OSU.strip(),
            OSU + "64\n",
            OSU + "64          -nan\n",
            OSU + "Exit code: 1\n",
            OSU + "##[error]The operation was canceled.\n",
            OSU + "make: *** [Makefile:3: run] Error 1\n",
            OSU + "Connection to k7 closed by remote host.\n",
            OSU_HEAD + "2097152   90.00\n[k7:41] UCX  ERROR Transport retry count exceeded\n",
            "+ mpirun -np 2 ./osu_latency\n" + OSU,
            "+ srun /opt/osu_latency -m 16:64 D D\n" + OSU,
            OSU + "\0".repeat(100),
            OSU + OSU + "64          3.10\n",
            OSU + "[k7:41] UCX  ERROR Transport retry count exceeded\n",
            OSU + "slurmstepd: error: *** JOB 7 ON k7 CANCELLED AT 2027-01-13T02:00:00 ***\n",
            NBODY + "> Windowed mode\n",
            NBODY.substring(0, NBODY.indexOf("= 1677")) + NBODY);
    for (String log : logs) {
      ImportResult run = read(log);
      assertThat(run.verdict()).as(log).isEqualTo(Verdict.INCONCLUSIVE);
      assertThat(run.warnings()).as(log).anyMatch(message -> message.contains("cannot pass"));
    }
    assertThat(read(OSU.strip()).verdict()).isEqualTo(Verdict.PASS);
  }

  @Test
  void anOsuTableThatGoesAsFarAsItWasAskedToPasses() throws IOException {
    List<String> logs =
        List.of(
            "+ srun osu_latency -m 16:32\n" + OSU + "Exit code: 1\n",
            "+ srun osu_latency -m 16:50\n" + OSU + OSU + "64   3.10\n",
            "$ mpirun osu_latency $SIZES\n" + OSU,
            "+ srun osu_latency -m 16:32\n+ srun osu_latency\n" + OSU,
            OSU + "Exit code: 0\n");
    for (String log : logs) {
      assertThat(read(log).verdict()).as(log).isEqualTo(Verdict.PASS);
    }
    ImportResult withNumbers = read(OSU_HEAD + "4194304   90.00\n7105   0\n2027 01 13\n");
    assertThat(withNumbers.points()).hasSize(1);
    assertThat(withNumbers.verdict()).isEqualTo(Verdict.PASS);
  }

  @Test
  void anNcclLogThatIsCutAnywhereIsIncomplete() {
    for (int length = NCCL.indexOf(':') + 1; length <= NCCL.lastIndexOf(": ") + 2; length++) {
      assertThat(ToolLog.read(NCCL.substring(0, length)))
          .singleElement()
          .matches(test -> test.whyIncomplete() != null, "is incomplete at " + length);
    }
  }

  @Test
  void aFailureIsAssignedToTheRowThatWasBeingMeasuredAndCountsOnce() throws IOException {
    String begun = NCCL_HEAD + NCCL_ROWS + "  256  32 float none -1k7: Test timeout (9s) a.cu:1\n";
    assertThat(read(begun + NCCL).points())
        .containsExactly(
            NCCL_POINTS.get(0),
            NCCL_POINTS.get(1),
            "here nccl.all_gather bytes=256 type=float redop=none root=-1 ranks=2 hung");
    String wrong = NCCL.replace("0 14.00", "6 14.00").replace("0 OK", "1 FAILED");
    assertThat(read(wrong + "srun: error: k7: task 0: Exited with exit code 1\n").failures())
        .containsExactly(Outcome.WRONG);
    assertThat(read(NCCL.replace(": 0.01 ", ": 0.01 FAILED")).failures())
        .containsExactly(Outcome.FAILED);
    assertThatThrownBy(() -> read("srun: error: k7: task 0: Bus error\n"))
        .hasMessageContaining("line 1 shows that the job failed or was stopped");
  }

  @Test
  void ncclRowsAreReadDespiteInterruptionsAndExtraColumns() throws IOException {
    String info = "3fa9c1:41:52 [0] NCCL INFO Connected all rings\n";
    List<String> logs =
        List.of(
            NCCL.replace("-1  11.00", "-1" + info + info + "  11.00"),
            NCCL.replace("0 14.00", "0" + info + " 14.00"),
            NCCL.replace("-1  11.00", "-1\nk7:41:52 [0] a.cc:1 NCCL WARN slow\n  11.00"),
            NCCL.replace("#wrong\n", "#wrong  timestamp\n")
                .replace("  0\n", "  0  2027-01-13 02:00:00\n"),
            formatEachLine("[1,0]<stdout>:%s", NCCL)
                .replace("-1  11.00", "-1[1,1]<stdout>:hello\n[1,0]<stdout>:  11.00"),
            formatEachLine("[0] %s", NCCL).replace("-1  11.00", "-1[0]   11.00"));
    for (String log : logs) {
      ImportResult run = read(log);
      assertThat(run.points()).as(log).isEqualTo(NCCL_POINTS);
      assertThat(run.verdict()).as(log).isEqualTo(Verdict.PASS);
    }
    assertThat(read(NCCL.replace("none", "")).points())
        .contains("here nccl.all_gather bytes=64 type=float root=-1 ranks=2 time_ns:11000");
    String unnamed = NCCL.substring(NCCL.indexOf("# nThread"));
    assertThatThrownBy(() -> read(unnamed, unnamed.replace("  8 float", " 16 float")))
        .hasMessageContaining("import each collective separately");
  }

  @Test
  void osuOptionsNeitherReplaceAMetricNorMixTables() throws IOException {
    String log =
        """
        # OSU MPI Bandwidth Test v7.4
        # Datatype: MPI_CHAR.
        # Size  Bandwidth (MB/s)  Validation  P50 Tail BW(MB/s)  Transmit Size
        64      5.00              Pass        7.00               32
        # Datatype: MPI_FLOAT.
        # Size  Bandwidth (MB/s)  Validation  P50 Tail BW(MB/s)  Transmit Size
        64      3.00              Fail        7.00               32
        DATA VALIDATION ERROR: osu_bw exited with status 1 on message size 64.
        # OSU MPI Hello World Test v7.4
        # OSU MPI_Put Latency Test v7.4
        # Window creation: MPI_Win_allocate
        # Synchronization: MPI_Win_fence
        # Size  Latency (us)
        8       4.00
        # OSU MPI Barrier Latency Test v7.4
        # Avg Latency(us)  Min Latency(us)  Max Latency(us)  Iterations
                     2.00             1.00             3.00        1000
        """;
    assertThat(read(log).points())
        .containsExactly(
            "here osu.bandwidth datatype=MPI_CHAR bytes=64 transmit_bytes=32"
                + " bytes_per_second:5000000",
            "here osu.bandwidth datatype=MPI_FLOAT bytes=64 transmit_bytes=32 wrong",
            "here osu.mpi_put_latency synchronization=MPI_Win_fence bytes=8 latency_ns:4000",
            "here osu.barrier_latency latency_ns:2000");
  }

  @Test
  void nodesTasksAndGpusThatRanTheSameTestAreKeptApart() throws IOException {
    String log =
        """
        k1: # OSU MPI Latency Test v5.9
        k2: # OSU MPI Latency Test v5.9
        k2: # Size  Latency (us)
        k1: # Size  Latency (us)
        k1: 8  1.00
        k2: 8  9.00
        """;
    assertThat(read(log + "pdsh@login: k3: ssh exited with exit code 255\n").points())
        .containsExactly(
            "k1 osu.latency bytes=8 latency_ns:1000",
            "k2 osu.latency bytes=8 latency_ns:9000",
            "k3 osu.latency failed");
    assertThat(read(log.replace("k", "") + "srun: error: k7: task 2: Bus error\n").points())
        .containsExactly(
            "here osu.latency task=1 bytes=8 latency_ns:1000",
            "here osu.latency task=2 bytes=8 latency_ns:9000 crashed");
    String heading = "----------------\n%s\n----------------\n";
    assertThat(read(heading.formatted("k1") + NBODY + heading.formatted("k2") + NBODY).runs())
        .hasSize(2);
    assertThat(read(NBODY + NBODY.replace("Device 0", "Device 3")).points())
        .map(point -> point.split(" ")[4])
        .containsExactly("gpu=0", "gpu=3");
  }

  /** Lines are lost, repeated, reordered and cut at random. That must not invent a value. */
  @Property(seed = "15", tries = 300)
  void aScrambledLogGivesOnlyValuesThatItContained(
      @ForAll @Size(max = 25) List<@IntRange(max = 99_999) Integer> choices) {
    List<String> lines = (NCCL + OSU).lines().toList();
    StringBuilder log = new StringBuilder();
    for (int choice : choices) {
      log.append(lines.get(choice % lines.size())).append('\n');
    }
    int cut = choices.isEmpty() ? 0 : Math.min(log.length(), choices.get(0) % 20);
    for (LoggedTest test : ToolLog.read(log.substring(0, log.length() - cut))) {
      assertThat(test.rows)
          .map(row -> row.metrics().values().iterator().next())
          .isSubsetOf(11_000.0, 13_000.0, 1250.0, 2500.0);
    }
  }

  private static String formatEachLine(String form, String log) {
    return log.lines().map(line -> form.formatted(line) + "\n").collect(joining());
  }

  private ImportResult read(String... logs) throws IOException {
    return ImportResult.of(folder, ImportResult.HIGHER, logs);
  }
}
