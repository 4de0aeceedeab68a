package dev.shakedown.harness.evidence;

import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A trial's processes as they were before any signal, parents first. */
public final class ProcessTreeSnapshot {
  public static final ProcessTreeSnapshot NONE =
      new ProcessTreeSnapshot(List.of(), List.of(), Map.of(), List.of());

  private static final int MAX_TEXT_LENGTH = 1 << 20;

  final List<ProcessSnapshot> processes;

  /** The earliest first. */
  final List<CrashDump> crashes;

  private final List<String> notes;
  private final Map<Long, String> ranks = new HashMap<>();

  /** The ranks are those that processes noted as they started, by pid. */
  ProcessTreeSnapshot(
      List<ProcessSnapshot> processes,
      List<CrashDump> crashes,
      Map<Long, String> notedRanks,
      List<String> notes) {
    ranks.putAll(notedRanks);
    processes.stream()
        .filter(view -> !view.rank().isEmpty())
        .forEach(view -> ranks.put(view.pid, view.rank()));
    this.crashes = crashes;
    this.processes = processes;
    this.notes = notes;
  }

  /** Such as {@code solver (pid 812, rank 1)}, for each that was alive. */
  public List<String> titles() {
    return processes.stream().filter(ProcessSnapshot::isAlive).map(ProcessSnapshot::title).toList();
  }

  /** Whether any process had died of a fault signal by then. */
  public boolean showsACrash() {
    return !crashes.isEmpty();
  }

  /** The names of the files in /dev/shm that they had mapped. */
  public List<String> segments() {
    return processes.stream().flatMap(view -> view.facts("segment")).distinct().toList();
  }

  /** Empty if it is not on this host, or its stack could not be taken. */
  public String stackOfRank(int rank) {
    return processes.stream()
        .filter(
            view ->
                view.isAlive()
                    && view.fact("name").equals("shakedown-rank")
                    && view.rank().equals(Integer.toString(rank)))
        .map(view -> HangLocation.of(view, false).stack())
        .findFirst()
        .orElse("");
  }

  String nameOfRank(long pid) {
    return ranks.containsKey(pid) ? "rank " + ranks.get(pid) : "the rank with pid " + pid;
  }

  /** Of an MPI rank that is still in the handler of a fatal signal, or that noted its crash. */
  Optional<RankCrash> rankCrash() {
    Stream<RankCrash> handling =
        processes.stream()
            .filter(
                view ->
                    view.isAlive() && view.isMpiRank() && !view.fact("handling signal").isEmpty())
            .map(
                view ->
                    new RankCrash(
                        Integer.parseInt(view.fact("handling signal")),
                        nameOfRank(view.pid),
                        HangLocation.apiCall(view).orElse("").replaceFirst("^PMPI", "MPI"),
                        true));
    Stream<RankCrash> noted =
        crashes.stream()
            .filter(crash -> !crash.byParent() && ranks.containsKey(crash.pid()))
            .map(
                crash ->
                    new RankCrash(
                        crash.signal(),
                        nameOfRank(crash.pid()),
                        HangLocation.ofCrash(crash.frames()),
                        false));
    return Stream.concat(handling, noted).findFirst();
  }

  /** Empty if there was nothing left to look at. */
  public String print() {
    String text =
        Stream.of(
                notes.stream().map(note -> "note: " + note + "\n"),
                crashes.stream().map(crash -> "== " + crash.print()),
                processes.stream().map(ProcessSnapshot::print))
            .flatMap(part -> part)
            .collect(joining("\n"));
    return text.length() > MAX_TEXT_LENGTH
        ? text.substring(0, MAX_TEXT_LENGTH) + "\n[the rest is left out]\n"
        : text;
  }
}
