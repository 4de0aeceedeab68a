package dev.shakedown.harness.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorLineTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
              [gpu-a17:00016] *** MPI_ERR_TRUNCATE: message truncated      | [login:9] *** MPI_ERR_TRUNCATE: message truncated
              2027-01-14T02:00:01.5Z worker 4411: bad pointer 0x7f3a10     | 2027-02-01T13:14:15.9Z worker 7: bad pointer 0x55aa
              Thu Jan 14 02:00:01 UTC 2027 lost the lock                   | Mon Feb  1 13:14:15 UTC 2027 lost the lock
              cannot reach node17.hpc.example.org:4100 (10.1.2.3)          | cannot reach store.hpc.example.org:80 (10.9.9.200)
              worker_26442 on gpu_node7 lost fe80::dcba:12 and /s/job_1/o  | worker_7 on gpu_node12 lost 2001:db8::abcd:ffff and /s/job_22/o
          cannot open /tmp/tmp.aBcDeF/lock                             | cannot open /tmp/shakedown-QwErTy/17/lock
              rank 1 with PID 0 on node alpha exited on signal 11          | rank 12 with PID 77 on node beta exited on signal 11
              job 3f2b8c1e-aaaa-4bcd-9e21-0123456789ab failed after 1.5 s  | job 77777777-1b2c-4def-8e21-ba9876543210 failed after 20 s
          """)
  void whatVariesBetweenTrialsIsMasked(String one, String other) {
    assertThat(ErrorLine.masked(one))
        .isEqualTo(ErrorLine.masked(other))
        .containsPattern("[a-z]{4}");
  }

  @ParameterizedTest
  @CsvSource({
    "CUDA error 700,CUDA error 719",
    "cannot open libcuda.so.1,cannot open libmpi.so.40",
    "solver.c:10: failed,solver.c:99: failed",
    "abort in vec3_add,abort in vec4_add",
    "free(): invalid pointer,double free or corruption (out)",
    "java.lang.IllegalStateException: no,java.io.IOException: no"
  })
  void whatTellsCausesApartIsKept(String one, String other) {
    assertThat(ErrorLine.masked(one)).isNotEqualTo(ErrorLine.masked(other));
  }

  @Test
  void theCauseBeatsTheBannersThatFollowIt() {
    String output =
        "step 9, errors: 0\n"
            + "malloc(): invalid size (unsorted)\n"
            + "[n1:16] Signal: Aborted (6)\n"
            + "Primary job terminated normally, but an error occurred\n"
            + "----\n";
    assertThat(ErrorLine.findError(output)).contains("malloc(): invalid size (unsorted)");
    assertThat(ErrorLine.findError("residual error: 0")).isEmpty();
    assertThat(ErrorLine.last("residual error: 0\n\u001b[31mchecksum differs\u001b[0m\n\n"))
        .contains("checksum differs");
    assertThat(ErrorLine.last("ab\uFFFDcd\0ef\n")).isEmpty();
  }

  @Property(seed = "1")
  void aSignatureIsOneShortLineWhateverWasPrinted(@ForAll @StringLength(max = 3000) String output) {
    ErrorLine.last(output + "\nsome words")
        .map(ErrorLine::masked)
        .ifPresent(line -> assertThat(line).hasSizeLessThan(170).doesNotContainPattern("\\p{Cc}"));
  }
}
