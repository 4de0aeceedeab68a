package dev.shakedown.harness.process;

import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.model.SuccessCriteria;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A command to start.
 *
 * @param role what messages call it, such as {@code victim}
 * @param environment variables to set, on top of Shakedown's own
 * @param directory null for Shakedown's own
 * @param printsStatusLines whether it is one of Shakedown's programs, which report their progress
 *     in announcements; for any other, all output is progress
 * @param networkOwnerPid the pid of a process whose network it joins; 0 for none
 */
public record Launch(
    String role,
    List<String> command,
    Map<String, String> environment,
    @Nullable String directory,
    boolean printsStatusLines,
    SuccessCriteria criteria,
    @Nullable Trigger trigger,
    StopTimeouts stopTimeouts,
    long networkOwnerPid) {

  /** A signal that the keeper sends by itself, so that no trip through the JVM delays it. */
  public record Trigger(@Nullable String phase, Duration delay, Signal signal) {}

  /** Any command. It reads {@code /dev/null}. */
  public static Launch of(String role, List<String> command) {
    return new Launch(
        role,
        List.copyOf(command),
        Map.of(),
        null,
        false,
        SuccessCriteria.EXIT_ZERO,
        null,
        StopTimeouts.DEFAULT,
        0);
  }

  /** One of Shakedown's own programs. */
  public static Launch withStatusLines(String role, List<String> command) {
    return new Launch(
        role,
        List.copyOf(command),
        Map.of(),
        null,
        true,
        SuccessCriteria.EXIT_ZERO,
        null,
        StopTimeouts.DEFAULT,
        0);
  }

  public static Launch withStatusLines(String role, NativeFile program) {
    return withStatusLines(role, List.of(program.path().toString()));
  }

  /** Adds the argument {@code name=value}, which is how Shakedown's programs take options. */
  public Launch option(String name, Object value) {
    List<String> longer = Stream.concat(command.stream(), Stream.of(name + "=" + value)).toList();
    return new Launch(
        role,
        longer,
        environment,
        directory,
        printsStatusLines,
        criteria,
        trigger,
        stopTimeouts,
        networkOwnerPid);
  }

  public Launch variable(String name, String value) {
    return variables(Map.of(name, value));
  }

  public Launch variables(Map<String, String> added) {
    Map<String, String> more = new LinkedHashMap<>(environment);
    more.putAll(added);
    return new Launch(
        role,
        command,
        more,
        directory,
        printsStatusLines,
        criteria,
        trigger,
        stopTimeouts,
        networkOwnerPid);
  }

  public Launch in(String folder) {
    return new Launch(
        role,
        command,
        environment,
        folder,
        printsStatusLines,
        criteria,
        trigger,
        stopTimeouts,
        networkOwnerPid);
  }

  public Launch inNetworkOf(long pid) {
    return new Launch(
        role,
        command,
        environment,
        directory,
        printsStatusLines,
        criteria,
        trigger,
        stopTimeouts,
        pid);
  }

  /** The same, under another command, whose words go first. */
  public Launch under(List<String> words) {
    List<String> longer = Stream.concat(words.stream(), command.stream()).toList();
    return new Launch(
        role,
        longer,
        environment,
        directory,
        printsStatusLines,
        criteria,
        trigger,
        stopTimeouts,
        networkOwnerPid);
  }

  public Launch judgedBy(SuccessCriteria other) {
    return new Launch(
        role,
        command,
        environment,
        directory,
        printsStatusLines,
        other,
        trigger,
        stopTimeouts,
        networkOwnerPid);
  }

  /** Sends the signal this long after the program announces the phase. */
  public Launch signalledIn(String phase, Duration delay, Signal signal) {
    return with(new Trigger(phase, delay, signal));
  }

  /** Sends the signal this long after the start. */
  public Launch signalledAfter(Duration delay, Signal signal) {
    return with(new Trigger(null, delay, signal));
  }

  public Launch with(StopTimeouts other) {
    return new Launch(
        role,
        command,
        environment,
        directory,
        printsStatusLines,
        criteria,
        trigger,
        other,
        networkOwnerPid);
  }

  private Launch with(Trigger other) {
    return new Launch(
        role,
        command,
        environment,
        directory,
        printsStatusLines,
        criteria,
        other,
        stopTimeouts,
        networkOwnerPid);
  }
}
