package dev.shakedown.results.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shakedown.results.Runs;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.SparseHistogram;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RunFolderTest {
  @TempDir Path folder;

  @Test
  void readsBackWhatWasWritten() throws IOException {
    Runs runs = new Runs().point(1, 3).ok(100, 250.5).faulty(1, Outcome.WRONG, "=1+1, \"é\" at 7");
    assertThat(trialsOf(runs.write(folder))).isEqualTo(runs.trials());
  }

  @Test
  void theLatencyLogIsOneThatHdrHistogramReads() throws IOException {
    new Runs().point(1, 2).ok(100, 200).write(folder);
    try (HistogramLogReader log = new HistogramLogReader(folder.resolve("latency.hlog").toFile())) {
      assertThat(log.nextIntervalHistogram().getTag()).isEqualTo("1/wait");
      assertThat(log.nextIntervalHistogram().getMaxValueAsDouble()).isEqualTo(200);
    }
  }

  @ParameterizedTest
  @EnumSource(names = "TELEMETRY", mode = EnumSource.Mode.EXCLUDE) // a run on the CPU has none
  void aFileTornAtAnyByteResumesToTheSameRecord(RecordFile torn) throws IOException {
    Runs runs = new Runs().point(1, 2).ok(100, 200).ending(RunState.RUNNING);
    runs.write(folder);
    Path file = folder.resolve(torn.fileName);
    byte[] whole = Files.readAllBytes(file);
    for (int length = torn.firstLines().length(); length < whole.length; length++) {
      Files.write(file, Arrays.copyOf(whole, length));
      List<TrialRecord> kept = new ArrayList<>();
      try (RunWriter writer = RunWriter.resume(RunFolder.open(folder), null, kept::add)) {
        long wholeLines =
            new String(whole, 0, length, UTF_8).chars().filter(each -> each == '\n').count();
        assertThat(kept).hasSize((int) (wholeLines - torn.firstLines().lines().count()));
        for (TrialRecord trial : runs.trials().subList(kept.size(), 2)) {
          writer.append(trial);
        }
      }
      assertThat(file).hasBinaryContent(whole);
      assertThat(trialsOf(RunFolder.open(folder))).isEqualTo(runs.trials());
    }
  }

  @Test
  void aCompleteRunThatLostItsEndNoLongerPasses() throws IOException {
    new Runs().point(1, 2).ok(100, 200).write(folder);
    edit("trials.csv", text -> text.substring(0, text.length() - 9) + "\0\0\0\n");
    Summary summary = Summary.of(RunFolder.open(folder));
    assertThat(summary.state()).isEqualTo(RunState.INTERRUPTED);
    assertThat(summary.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
  }

  @Test
  void damageInTheMiddleIsNamedAndNothingIsCut() throws IOException {
    new Runs().point(1, 3).ok(100, 200, 300).write(folder);
    edit("metrics.csv", text -> text.replace("200.0", "2x0"));
    byte[] before = Files.readAllBytes(folder.resolve("trials.csv"));
    assertThatThrownBy(() -> RunWriter.resume(RunFolder.open(folder), null, trial -> {}))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("metrics.csv, line 3");
    assertThat(folder.resolve("trials.csv")).hasBinaryContent(before);
  }

  @Test
  void aWholeLastRowThatIsDamagedIsNotTakenForTorn() throws IOException {
    new Runs().point(1, 1).faulty(1, Outcome.CRASHED, "probe").write(folder);
    edit("trials.csv", text -> text.replace("crashed", "crashd"));
    assertThatThrownBy(() -> RunWriter.resume(RunFolder.open(folder), null, trial -> {}))
        .hasMessageContaining("line 2 is damaged");
  }

  @Test
  void aFinishedRunThatLostMeasurementsIsDamaged() throws IOException {
    new Runs().point(1, 3).ok(100, 200, 300).write(folder);
    edit("metrics.csv", text -> text.substring(0, text.indexOf("\n2,") + 1));
    assertThatThrownBy(() -> trialsOf(RunFolder.open(folder)))
        .hasMessageContaining("ends before this trial");
  }

  @Property(seed = "1", tries = 300)
  void histogramsDecodeAsHdrHistogramEncodesThem(
      @ForAll @Size(min = 1, max = 40)
          Map<@LongRange(max = 1L << 50) Long, @LongRange(min = 1, max = 1L << 56) Long> samples) {
    Histogram histogram = new Histogram(3);
    samples.forEach(histogram::recordValueWithCount);
    ByteBuffer bytes = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
    byte[] encoded = Arrays.copyOf(bytes.array(), histogram.encodeIntoCompressedByteBuffer(bytes));
    assertThat(HistogramCodec.decode(Base64.getEncoder().encodeToString(encoded)))
        .isEqualTo(SparseHistogram.of(histogram));
    encoded[encoded.length - 1] ^= 1;
    assertThatThrownBy(() -> HistogramCodec.decode(Base64.getEncoder().encodeToString(encoded)))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Property(seed = "1", tries = 300)
  void histogramsEncodeAsHdrHistogramDecodesThem(
      @ForAll @Size(min = 1, max = 40)
          Map<@LongRange(max = 1L << 50) Long, @LongRange(min = 1, max = 1L << 56) Long> samples)
      throws Exception {
    Histogram histogram = new Histogram(3);
    samples.forEach(histogram::recordValueWithCount);
    String text =
        HistogramCodec.encode(
            new SparseHistogram(
                samples.entrySet().stream()
                    .map(each -> new SparseHistogram.Bucket(each.getKey(), each.getValue()))
                    .toList()));
    assertThat(
            Histogram.decodeFromCompressedByteBuffer(
                ByteBuffer.wrap(Base64.getDecoder().decode(text)), 0))
        .isEqualTo(histogram);
    assertThat(HistogramCodec.decode(text)).isEqualTo(SparseHistogram.of(histogram));
  }

  @Test
  void aDeletedFailureIsNoticed() throws IOException {
    new Runs().point(1, 3).ok(100).faulty(1, Outcome.HUNG, "probe").ok(100).write(folder);
    edit("trials.csv", text -> text.replaceAll(".*hung.*\n", ""));
    assertThatThrownBy(() -> trialsOf(RunFolder.open(folder)))
        .hasMessageContaining("row 3 stands where row 2 should");
  }

  @Test
  void aFailureIsNeverDroppedWithATornEnd() throws IOException {
    new Runs()
        .point(1, 2)
        .ok(100)
        .faulty(1, Outcome.HUNG, "probe")
        .ending(RunState.RUNNING)
        .write(folder);
    edit("latency.hlog", text -> text.substring(0, text.length() - 5));
    assertThatThrownBy(() -> trialsOf(RunFolder.open(folder)))
        .hasMessageContaining("ends before this trial");
  }

  @Test
  void aRunThatWasCopiedThroughWindowsStillOpens() throws IOException {
    Runs runs = new Runs().point(1, 2).ok(100, 200);
    runs.write(folder);
    for (String file : List.of("run.json", "trials.csv", "metrics.csv", "latency.hlog")) {
      edit(file, text -> "\uFEFF" + text.replace("\n", "\r\n") + "\r\n");
    }
    assertThat(trialsOf(RunFolder.open(folder))).isEqualTo(runs.trials());
  }

  @Test
  void nothingIsEverOverwritten() throws IOException {
    Runs runs = new Runs().point(1, 1).ok(100);
    runs.write(folder.resolve("run"));
    Files.writeString(folder.resolve("report.html"), "mine");
    assertThatThrownBy(() -> runs.write(folder.resolve("run")))
        .hasMessageContaining("already holds a run");
    assertThatThrownBy(() -> runs.write(folder)).hasMessageContaining("already holds report.html");
    assertThatThrownBy(() -> runs.write(folder.resolve("report.html/a/b")))
        .isInstanceOf(BadInputException.class);
  }

  @Test
  void aRunIsRunningOnlyWhileItsWriterLives() throws IOException {
    try (RunWriter writer = RunWriter.create(folder, new Runs().point(1, 1).header())) {
      assertThat(RunFolder.open(writer.folder()).header().state()).isEqualTo(RunState.RUNNING);
      assertThatThrownBy(() -> RunWriter.resume(RunFolder.open(folder), null, trial -> {}))
          .hasMessageContaining("still going");
    }
    assertThat(RunFolder.open(folder).header().state()).isEqualTo(RunState.INTERRUPTED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "\"format\" : 1|\"format\" : 2|needs a newer Shakedown",
        "\"plan\"|\"other\"|not written by Shakedown",
        "\"seed\" : 7,|\"seed\" : 7|is damaged",
        "\"points\"|\"dots\"|is damaged"
      })
  void aHeaderThatCannotBeReadIsRefused(String from, String to, String message) throws IOException {
    new Runs().point(1, 1).ok(100).write(folder);
    edit("run.json", text -> text.replace(from, to));
    assertThatThrownBy(() -> RunFolder.open(folder))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Property(seed = "1")
  void aCellReadsBackAndIsNeverAFormula(
      @ForAll
          @Chars({'=', '+', '-', '@', '\'', '"', ',', ' ', 'a', '\t', '\n'})
          @StringLength(max = 8)
          String text)
      throws IOException {
    String row = Csv.row(1, text, 2);
    assertThat(row.lines()).hasSize(1);
    assertThat(Csv.cells(row.stripTrailing())).containsExactly("1", Formats.line(text), "2");
    assertThat(CSVParser.parse(row, CSVFormat.RFC4180).getRecords().get(0).get(1))
        .doesNotMatch("\\s*[-=+@].*");
  }

  private void edit(String file, UnaryOperator<String> change) throws IOException {
    Files.writeString(folder.resolve(file), change.apply(Files.readString(folder.resolve(file))));
  }

  private static List<TrialRecord> trialsOf(RunFolder run) {
    List<TrialRecord> trials = new ArrayList<>();
    run.forEachTrial(trials::add);
    return trials;
  }
}
