package dev.shakedown.harness.nvidia.mps;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shakedown.harness.process.TimelineEntry;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads control.log and server.log, in the wordings of drivers from 418 to 595. */
final class MpsLog {
  private static final int MAX_TAIL_LENGTH = 256 << 10;
  private static final Pattern LINE =
      Pattern.compile(
          "\\[(?<date>\\d{4}-\\d\\d-\\d\\d) +(?<time>\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?)"
              + " +(?<source>\\w+) +(?<pid>\\d+)] ?(?<message>.*)");

  /** The daemon logs these around every command, and they would crowd out everything else. */
  private static final Set<String> ROUTINE_MESSAGES =
      Set.of("Accepting connection...", "NEW UI", "UI closed");

  private static final Pattern SERVER_DIED =
      Pattern.compile("Server encountered a fatal exception|Server \\d+ exited with status [1-9]");
  private static final Pattern SERVER_READY = Pattern.compile("NEW SERVER \\d+: Ready");
  private static final String GPU_FAULT = "encountered a fatal GPU error";
  private static final Pattern START_FAILED =
      Pattern.compile("(?:[Ff]ailed to start|Driver initialization failed).*");
  private static final Pattern FULL =
      Pattern.compile(
          "Maximum number of clients|maximum number of device connections|connections already in"
              + " use");
  private static final Pattern NO_SHARED_MEMORY =
      Pattern.compile("create/open SHM segment|allocate shared memory region");

  /** A known message, and what it means whatever its wording. */
  private record Meaning(Pattern wording, String label, boolean alarming) {
    Meaning(String wording, String label, boolean alarming) {
      this(Pattern.compile(wording), label, alarming);
    }
  }

  private static final List<Meaning> MEANINGS =
      List.of(
          // Healthy runs have these two as well.
          new Meaning("User did not send valid credentials", "harmless", false),
          new Meaning("Receive command failed|Server failed to receive command", "harmless", false),
          new Meaning("Received new client request", "request", false),
          new Meaning("Status of client .* is ACTIVE", "attached", false),
          new Meaning("Client (process )?(\\d+ )?disconnected", "gone", false),
          new Meaning(GPU_FAULT, "GPU fault", true),
          new Meaning("following devices will be reset", "reset", true),
          new Meaning(FULL, "full", true),
          new Meaning(NO_SHARED_MEMORY, "no shared memory", true),
          new Meaning("Client termination succeeded", "terminated", false),
          new Meaning("Client termination failed", "not terminated", true),
          new Meaning(START_FAILED, "no server", true),
          new Meaning(SERVER_DIED, "server died", true));

  private MpsLog() {}

  /**
   * Returns the text from this offset on, cut to its last part, or "" if the file cannot be read.
   */
  static String read(Path file, long offset) {
    try (RandomAccessFile input = new RandomAccessFile(file.toFile(), "r")) {
      long length = input.length();
      input.seek(Math.max(offset > length ? 0 : offset, length - MAX_TAIL_LENGTH));
      byte[] tail = new byte[(int) (length - input.getFilePointer())];
      input.readFully(tail);
      return new String(tail, UTF_8);
    } catch (IOException absent) {
      return "";
    }
  }

  /**
   * Turns a log into timeline entries. A line of an unknown shape is kept as it is, at the time of
   * the line before it.
   *
   * @param zone the daemon's time zone, which the log does not name
   * @param began the wall time at which the monotonic clock showed {@code beganNs}
   */
  static List<TimelineEntry> parse(String text, ZoneId zone, Instant began, long beganNs) {
    List<TimelineEntry> entries = new ArrayList<>();
    long atNs = beganNs;
    for (String line : text.lines().filter(each -> !each.isBlank()).toList()) {
      Matcher parts = LINE.matcher(line);
      OptionalLong sinceNs = OptionalLong.empty();
      if (parts.matches()) {
        sinceNs = nanosSince(began, parts.group("date") + "T" + parts.group("time"), zone);
      }
      if (sinceNs.isEmpty()) {
        entries.add(new TimelineEntry(atNs, "MPS", line, false));
        continue;
      }
      atNs = beganNs + sinceNs.getAsLong();
      if (!ROUTINE_MESSAGES.contains(parts.group("message"))) {
        // A server may call itself "Other".
        String program = parts.group("source").equals("Control") ? "MPS control" : "MPS server";
        entries.add(entryFor(atNs, program + " " + parts.group("pid"), parts.group("message")));
      }
    }
    return entries;
  }

  /** Returns a fault that one daemon's logs show, even if its clients never noticed it. */
  static Optional<Fault> faultIn(String logs) {
    if (SERVER_DIED.matcher(logs).find() || SERVER_READY.matcher(logs).results().count() > 1) {
      return Optional.of(Fault.of(Outcome.CRASHED, Cause.MPS_SERVER_DIED, "the MPS server died"));
    }
    if (logs.contains(GPU_FAULT)) {
      return Optional.of(
          Fault.of(Outcome.FAILED, Cause.MPS_GPU_ERROR, "the MPS server met a fatal GPU error"));
    }
    return Optional.empty();
  }

  static ServerLog ofServer(String logs) {
    Matcher failure = START_FAILED.matcher(logs);
    String whyNotStarted = failure.find() ? failure.group().strip() : null;
    boolean wasReady = SERVER_READY.matcher(logs).find();
    return new ServerLog(
        whyNotStarted,
        whyNotStarted != null && whyNotStarted.contains("not supported"),
        FULL.matcher(logs).find(),
        NO_SHARED_MEMORY.matcher(logs).find(),
        faultIn(logs).isPresent() && (wasReady || whyNotStarted == null));
  }

  private static TimelineEntry entryFor(long atNs, String who, String message) {
    for (Meaning meaning : MEANINGS) {
      if (meaning.wording().matcher(message).find()) {
        return new TimelineEntry(
            atNs, who, message + "  [" + meaning.label() + "]", meaning.alarming());
      }
    }
    return new TimelineEntry(atNs, who, message, false);
  }

  private static OptionalLong nanosSince(Instant began, String localTime, ZoneId zone) {
    try {
      return OptionalLong.of(
          Duration.between(began, LocalDateTime.parse(localTime).atZone(zone).toInstant())
              .toNanos());
    } catch (DateTimeException | ArithmeticException notATime) {
      return OptionalLong.empty();
    }
  }
}
