package dev.shakedown.harness.evidence;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What the probes found out about one process. */
final class ProcessSnapshot {
  final long pid;
  final List<String> notes = new ArrayList<>();

  /**
   * The first sample is the one shown. Further ones show which frames of a spinning thread stay.
   */
  final List<Stacks> samples = new ArrayList<>();

  private final String facts;

  /** The facts are the lines of {@code shakedown-inspect}. */
  ProcessSnapshot(long pid, String facts) {
    this.pid = pid;
    this.facts = facts;
  }

  /** Returns empty text if the probe did not get that far. */
  String fact(String key) {
    return facts(key).findFirst().orElse("");
  }

  String rank() {
    return fact("rank").replaceFirst(" .*", "");
  }

  /** Slurm gives every process of a step a rank, whether or not it uses MPI. */
  boolean isMpiRank() {
    return !rank().isEmpty() && !fact("rank").contains("SLURM");
  }

  Stream<String> facts(String key) {
    return facts
        .lines()
        .filter(line -> line.startsWith(key + ": "))
        .map(line -> line.substring(key.length() + 2).strip());
  }

  /** Returns false for a zombie, and for a process that ended while it was inspected. */
  boolean isAlive() {
    return fact("state").matches("[^ZX]");
  }

  boolean isParentOf(ProcessSnapshot other) {
    return other.fact("parent").equals(Long.toString(pid));
  }

  boolean spins() {
    return fact("activity").startsWith("spins");
  }

  double ageSeconds() {
    return fact("age").isEmpty() ? 0 : Double.parseDouble(fact("age").replace(" s", ""));
  }

  /** Returns the spinning thread, or else the main one. */
  long leadingThread() {
    return fact("spinning thread").isEmpty() ? pid : Long.parseLong(fact("spinning thread"));
  }

  Stacks stacks() {
    return samples.isEmpty() ? Stacks.NONE : samples.get(0);
  }

  String title() {
    return fact("name") + " (pid " + pid + (rank().isEmpty() ? "" : ", rank " + rank()) + ")";
  }

  String print() {
    StringBuilder text = new StringBuilder("== " + title() + "\n" + facts.replace("[<0>]", "\n  "));
    notes.forEach(note -> text.append("note: ").append(note).append('\n'));
    stacks()
        .threads()
        .forEach(
            (thread, frames) ->
                text.append("thread ")
                    .append(thread)
                    .append(":\n")
                    .append(Stacks.print(frames).indent(2)));
    return text.toString();
  }
}
