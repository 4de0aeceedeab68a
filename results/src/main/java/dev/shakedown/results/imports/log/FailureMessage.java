package dev.shakedown.results.imports.log;

import dev.shakedown.results.model.Outcome;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A message by which a tool, a library, a launcher or a scheduler says that a job did not end well.
 * Warnings and errors that a job can outlive are not among them.
 *
 * @param outcome null if the job was stopped from outside, which is no fault of what it tested
 */
record FailureMessage(Rank rank, @Nullable Outcome outcome, List<Pattern> patterns) {
  /** One failure prints many messages. The first of the best rank describes it. */
  enum Rank {
    WRONG_ANSWER,
    CAUSE,
    /** A process was ended, perhaps because of another. */
    ENDING,
    /** The launcher says only that something went wrong. */
    SUMMARY
  }

  private static final int LONGEST = 2000;

  /**
   * The debugging lines of NCCL, commands that a shell echoes, and the end of a monitor that a
   * script ran beside its tests.
   */
  private static final Pattern HARMLESS =
      Pattern.compile(
          " NCCL (?:INFO|WARN|TRACE) |^\\++ |^\\$ |: line \\d+: +\\d+ (?:Killed|Terminated)"
              + " +(?:\\S*/)?"
              + "(?:nvidia-smi|rocm-smi|dcgmi|[dv]m?stat|iostat|mpstat|sar|top|watch|tail|sleep)\\b");

  /** A pattern that starts with plain text is searched for quickly, so each stands alone. */
  private static final List<FailureMessage> ALL =
      List.of(
          of(
              Rank.WRONG_ANSWER,
              Outcome.WRONG,
              "DATA VALIDATION ERROR",
              "Out of bounds values *: *\\d+ FAILED",
              "^FAILED: .*(?:data validation|failed validation|combinations of ops)",
              "^Error: \\(host\\)"),
          of(
              Rank.CAUSE,
              Outcome.CRASHED,
              "Segmentation fault",
              "Bus error",
              "Illegal instruction",
              "Floating point exception",
              "\\(core dumped\\)",
              "^Aborted$",
              "Signal: Aborted",
              "tasks? [\\d,-]+: Aborted",
              ": line \\d+: +\\d+ Aborted",
              "Caught signal (?:[4678]|11)\\b",
              "exited on signal (?:[4678]|11)\\b",
              "^(?:on )?signal (?:[4678]|11) \\(",
              "KILLED BY SIGNAL: (?:[4678]|11)\\b",
              "Signal \\d+ \\(SIG(?:SEGV|ABRT|BUS|ILL|FPE)\\) received",
              "terminate called ",
              "double free or corruption",
              "\\(\\): (?:invalid (?:pointer|size|next size)|corrupted )",
              "stack smashing detected",
              "ERROR: AddressSanitizer",
              "Assertion `.*' failed",
              "Detected \\d+ oom[-_]kill",
              ": Out Of Memory$",
              "OOMKilled(?!\"?: *false)",
              "Out of memory: Kill"),
          of(Rank.CAUSE, Outcome.HUNG, "Test timeout \\("),
          of(
              Rank.CAUSE,
              Outcome.FAILED,
              "Test (?:NCCL|CUDA|HIP|RCCL) failure",
              "Avg bus bandwidth *: *\\S+ FAILED",
              "Invalid number of GPUs: ",
              "CUDA error at \\S+ code=",
              "getLastCudaError\\(\\) CUDA error",
              "^Error: only \\d+ Devices available",
              "MPI call '.*' failed",
              "CUDA call '.*' failed",
              "Error (?:[Aa]llocating [Mm]emory|initializing device|cleaning up device)",
              "Could [Nn]ot [Aa]llocate .{0,20}[Mm]emory",
              "This test requires (?:exactly|at least) two processes",
              "MPI_ABORT was invoked",
              "called MPI_Abort",
              "Abort\\(\\d+\\) on node",
              "\\*\\*\\* An error occurred in MPI_",
              "MPI_ERRORS_ARE_FATAL \\(",
              "Fatal error in \\w*(?:MPI|internal)_",
              "DUE TO (?:TIME LIMIT|NODE FAILURE)",
              "Node failure on ",
              "time limit for job execution has been reached",
              "APPLICATION TIMED OUT",
              "PBS: job killed",
              "^TERM_(?:RUNLIMIT|MEMLIMIT)",
              "^timeout: sending signal",
              "RTE has lost communication",
              "daemon has unexpectedly failed"),
          of(
              Rank.ENDING,
              null,
              "\\*\\*\\* (?:JOB|STEP) \\S+ ON \\S+ CANCELLED AT ",
              "srun: (?:interrupt|forcing job termination|Force Terminated)",
              "Ctrl-C caught",
              "Sending Ctrl-C",
              "Forwarding signal (?:2|15) ",
              "^\\^C",
              "\\x00"),
          of(
              Rank.ENDING,
              Outcome.CRASHED,
              "noticed that process rank ",
              "EXIT STRING: ",
              "rank \\d+ died from signal ",
              "\\) terminated with signal ",
              "KILLED BY SIGNAL",
              "^(?:Killed|Terminated)$",
              "tasks? [\\d,-]+: (?:Killed|Terminated)",
              ": line \\d+: +\\d+ (?:Killed|Terminated)"),
          of(
              Rank.ENDING,
              Outcome.FAILED,
              "Test failure \\S+:\\d+",
              ": Exited with exit code [1-9]",
              "exited with (?:exit )?code [1-9]",
              "command terminated with exit code [1-9]",
              "failed \\(exitcode: -?[1-9]"),
          of(
              Rank.SUMMARY,
              Outcome.CRASHED,
              "\\*\\*\\* Process received signal \\*\\*\\*",
              "Caught signal \\d+ \\("),
          of(
              Rank.SUMMARY,
              Outcome.FAILED,
              "Primary job +terminated normally, but",
              "detected that one or more processes exited with non-zero",
              "has exited due to process rank",
              "was unable to launch the specified application",
              "BAD TERMINATION OF ONE OF YOUR",
              "srun: Job step aborted",
              "ChildFailedError"));

  private static FailureMessage of(Rank rank, @Nullable Outcome outcome, String... patterns) {
    return new FailureMessage(rank, outcome, Stream.of(patterns).map(Pattern::compile).toList());
  }

  static Optional<FailureMessage> in(String line) {
    String start = line.substring(0, Math.min(LONGEST, line.length()));
    if (HARMLESS.matcher(start).find()) {
      return Optional.empty();
    }
    for (FailureMessage sign : ALL) {
      for (Pattern pattern : sign.patterns) {
        if (pattern.matcher(start).find()) {
          return Optional.of(sign);
        }
      }
    }
    return Optional.empty();
  }
}
