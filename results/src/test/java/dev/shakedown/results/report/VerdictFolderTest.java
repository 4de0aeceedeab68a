package dev.shakedown.results.report;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shakedown.results.Runs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerdictFolderTest {
  /** How the files of a verdict began in the first release. Do not update these. */
  private static final Map<String, String> FIRST_RELEASE =
      Map.of(
          "summary.json",
          "{\n  \"verdict\" : \"fail\",\n  \"emulated\" : false,\n  \"margin\" : 0.05,\n",
          "summary.md",
          "# Shakedown compare: FAIL\n\n",
          "junit.xml",
          """
          <?xml version="1.0" encoding="UTF-8"?>
          <testsuites>
            <testsuite name="shakedown compare" hostname="shakedown"
          """,
          "report.html",
          """
          <!DOCTYPE html>
          <html lang="en">
          <head>
          <meta charset="utf-8">
          <title>FAIL: Shakedown compare</title>
          """);

  @TempDir Path folder;

  @Test
  void aVerdictOfTheFirstReleaseMayBeReplaced() throws IOException {
    for (Map.Entry<String, String> file : FIRST_RELEASE.entrySet()) {
      Files.writeString(folder.resolve(file.getKey()), file.getValue());
    }
    assertThatCode(new VerdictFolder(folder)::refuseIfTaken).doesNotThrowAnyException();
  }

  @Test
  void theReportOfARunIsNotTakenForAVerdict() throws IOException {
    Path reports = Files.createDirectory(folder.resolve("reports"));
    Reports.write(new Runs().point(1, 1).okTimes(1).judge(folder.resolve("run")), reports, false);

    for (String file : new TreeSet<>(FIRST_RELEASE.keySet())) {
      assertThatThrownBy(new VerdictFolder(reports)::refuseIfTaken)
          .hasMessageContaining(file + " is not from an earlier verdict");
      Files.delete(reports.resolve(file));
    }
  }
}
