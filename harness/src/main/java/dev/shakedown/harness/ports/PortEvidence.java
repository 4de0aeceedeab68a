package dev.shakedown.harness.ports;

import dev.shakedown.harness.evidence.Diagnosis;
import dev.shakedown.harness.evidence.ErrorLine;
import dev.shakedown.harness.process.FailedProcess;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.ExhaustedResource;
import dev.shakedown.results.model.Exhaustion;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.PortField;
import dev.shakedown.results.model.PortSample;
import dev.shakedown.results.model.Quote;
import dev.shakedown.results.text.Formats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The ports of a trial that failed.
 *
 * @param samples timed from its start
 * @param holders who had them when the fault was found, as text
 */
public record PortEvidence(List<PortSample> samples, String holders) {
  public static final String FILE = "ports.txt";
  public static final PortEvidence NONE = new PortEvidence(List.of(), "");

  private static final Set<Outcome> MAY_COME_OF_A_SHORTAGE =
      Set.of(Outcome.CRASHED, Outcome.HUNG, Outcome.FAILED, Outcome.SLOW);

  /** With no port left for its listeners, Open MPI says only that it could not start. */
  private static final Pattern FAILED_START =
      Pattern.compile(
          "(?i)before MPI_INIT|in MPI_Init|(orte|mpi)_init failed|PMIX ERROR|PMIx server's"
              + " listener");

  private static final int MAX_ROWS = 100;
  private static final int MAX_LEAD = 100;

  /**
   * Makes a failure with the marks of exhaustion {@code exhausted}, and adds the evidence of that.
   */
  public Diagnosis explain(Diagnosis plain, @Nullable FailedProcess failedProcess) {
    Optional<PortSample> fullest = samples.stream().max(PortSample.FULLEST_LAST);
    Fault fault = plain.fault();
    if (MAY_COME_OF_A_SHORTAGE.contains(fault.outcome())) {
      String said =
          (failedProcess == null
                  ? ""
                  : failedProcess.output()
                      + "\n"
                      + Objects.toString(failedProcess.matchedLine(), "")
                      + "\n")
              + fault.externalText();
      Optional<ExhaustedResource> marked = ExhaustedResource.markedIn(said);
      // A full range alone is no mark: connect shares ports, and takes them back from TIME_WAIT.
      boolean full = fullest.filter(PortSample::isFull).isPresent();
      if (marked.isPresent() || (full && failedToStart(fault, said))) {
        fault =
            fault.withExhaustion(
                exhaustion(marked.orElse(ExhaustedResource.PORTS), said, fullest.orElse(null)));
      } else if (full) {
        fault = fault.withNote(fullest.orElseThrow().describe());
      }
    }
    Map<String, String> files = new LinkedHashMap<>(plain.files());
    if (!samples.isEmpty()) {
      files.put(
          FILE,
          (fault.outcome() == Outcome.EXHAUSTED || fullest.orElseThrow().isCrowded()
                  ? holders + "\n"
                  : "")
              + table());
    }
    return new Diagnosis(fault, files);
  }

  /** Whether a job that takes up to so many ports could have found none. */
  public boolean hadNoRoomFor(long ports) {
    return samples.stream()
        .anyMatch(sample -> sample.get(PortField.IN_USE) + ports >= sample.get(PortField.RANGE));
  }

  /** Whether an MPI job failed before all its ranks were through MPI_Init. */
  private static boolean failedToStart(Fault fault, String said) {
    boolean endedEarly =
        fault.cause() == Cause.JOB_UNFINISHED
            && ("launch".equals(fault.phase()) || "init".equals(fault.phase()));
    return fault.outcome() == Outcome.FAILED
        && (fault.cause() == Cause.NO_RANK_STARTED
            || endedEarly
            || FAILED_START.matcher(said).find());
  }

  private static Exhaustion exhaustion(
      ExhaustedResource resource, String said, @Nullable PortSample fullest) {
    Matcher mark = resource.marks().matcher(said);
    Quote line = mark.find() ? ErrorLine.quote(around(mark, said)) : null;
    if (resource != ExhaustedResource.PORTS || fullest == null) {
      return new Exhaustion(resource, line, null, null);
    }
    if (line != null && fullest.isFull()) {
      // Any call may be the one that finds the range full, so its message is left out of the
      // signature.
      line = new Quote(null, line.inDetail());
    }
    return new Exhaustion(
        resource, line, fullest.isCrowded() ? fullest.holder() : null, fullest.describe());
  }

  /** Without the tags before it, of which ranks that print at once make a long row. */
  private static String around(MatchResult mark, String said) {
    String before =
        said.substring(Math.max(0, mark.start() - MAX_LEAD), mark.start())
            .replaceFirst("(?s).*(\\n|] )", "");
    return Formats.line(before + said.substring(mark.start()).lines().findFirst().orElseThrow())
        .strip();
  }

  private String table() {
    String format = "%9s %7s %10s %12s %10s %11s %6s %12s  %s\n";
    StringBuilder text =
        new StringBuilder(
            String.format(
                format,
                "time",
                "in use",
                "listening",
                "established",
                "TIME_WAIT",
                "CLOSE_WAIT",
                "other",
                "descriptors",
                "most held by"));
    for (PortSample sample :
        samples.subList(Math.max(0, samples.size() - MAX_ROWS), samples.size())) {
      text.append(
          String.format(
              Locale.ROOT,
              format,
              Formats.value((double) sample.atNs(), Formats.NANOS),
              sample.get(PortField.IN_USE),
              sample.get(PortField.LISTENING),
              sample.sockets(PortField.ESTABLISHED_V4),
              sample.sockets(PortField.TIME_WAIT_V4),
              sample.sockets(PortField.CLOSE_WAIT_V4),
              sample.sockets(PortField.OTHER_V4),
              sample.get(PortField.DESCRIPTORS),
              sample.holder()));
    }
    return text.toString().replaceAll(" +\n", "\n");
  }
}
