package dev.shakedown.harness.mpi;

import java.time.Duration;
import java.util.List;

/**
 * The last that one rank has reported.
 *
 * @param host empty if it never started
 * @param state its phase and its count of messages. If it has made no progress since, there follow
 *     its call, the peers that it waits for, and the addresses that do not answer over TCP.
 * @param end the nanoseconds that MPI_Init and MPI_Finalize took; empty unless it finished
 */
public record RankState(
    int number, String host, List<String> addresses, List<String> state, List<String> end) {
  static final List<String> PHASES = List.of("launch", "init", "traffic", "finalize", "exit");

  /** This stands in place of a call once the rank has had a fatal signal. */
  private static final String HANDLER = "handler";

  public Duration init() {
    return Duration.ofNanos(Long.parseLong(end.get(0)));
  }

  public Duration finalization() {
    return Duration.ofNanos(Long.parseLong(end.get(1)));
  }

  boolean started() {
    return !state.isEmpty();
  }

  boolean ended() {
    return end.size() == 2;
  }

  String phase() {
    return started() ? state.get(0) : PHASES.get(0);
  }

  long messages() {
    return word(1).matches("\\d{1,18}") ? Long.parseLong(word(1)) : 0;
  }

  /**
   * A rank that waits reports that it does. One that reports nothing is stopped, dead or cut off.
   */
  boolean isSilent() {
    return started() && !ended() && state.size() < 3;
  }

  boolean isInCrashHandler() {
    return word(2).equals(HANDLER);
  }

  /** Returns the MPI call that it is in, or "" if it is in Shakedown's own code. */
  String call() {
    return String.join("", RankStates.listed(word(2)));
  }

  List<String> peers() {
    return RankStates.listed(word(3));
  }

  List<String> unanswered() {
    return RankStates.listed(word(4));
  }

  private String word(int index) {
    return index < state.size() ? state.get(index) : "-";
  }
}
