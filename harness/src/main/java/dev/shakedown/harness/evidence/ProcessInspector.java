package dev.shakedown.harness.evidence;

import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.text.FileErrors;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Takes a {@link ProcessTreeSnapshot}. A probe that is missing, refused or late is noted and passed
 * over.
 */
public final class ProcessInspector {
  private static final int MAX_PROCESSES = 512;
  private static final int AT_ONCE = 32;
  private static final Duration FACTS_DEADLINE = Duration.ofSeconds(5);
  private static final Duration STACK_DEADLINE = Duration.ofSeconds(15);
  private static final Duration STACKS_BUDGET = Duration.ofSeconds(60);
  private static final int MAX_RESAMPLED = 4;
  private static final int SPIN_SAMPLES = 8;

  private final Supervisor supervisor;
  private final Cancellation cancellation;

  public ProcessInspector(Supervisor supervisor, Cancellation cancellation) {
    this.supervisor = supervisor;
    this.cancellation = cancellation;
  }

  /**
   * Looks at everything below the keepers that {@link Crew#freeze} gave, and at the crashes noted
   * beside the crew's folder. Any thread may call it.
   */
  public ProcessTreeSnapshot inspect(List<ProcessHandle> keepers, Path folder) {
    List<Long> pids =
        keepers.stream()
            .filter(ProcessHandle::isAlive) // and not another process with its pid
            .flatMap(ProcessHandle::descendants)
            .map(ProcessHandle::pid)
            .limit(MAX_PROCESSES + 1)
            .toList();
    List<String> notes = new ArrayList<>();
    List<ProcessSnapshot> views = new ArrayList<>();
    List<CrashDump> crashes = new ArrayList<>();
    if (pids.size() > MAX_PROCESSES) {
      notes.add("only the first " + MAX_PROCESSES + " processes were inspected");
    }
    try {
      // All facts first: taking a stack stops the process, and would hide that it spins.
      for (int from = 0; from < Math.min(pids.size(), MAX_PROCESSES); from += AT_ONCE) {
        views.addAll(readFacts(pids.subList(from, Math.min(pids.size(), from + AT_ONCE))));
      }
      readStacks(views.stream().filter(ProcessSnapshot::isAlive).toList());
      for (Path file : CrashDump.filesIn(folder)) {
        CrashDump.read(file, (addresses, maps) -> symbolsAt(addresses, maps, notes))
            // A process notes its crash before its parent can, and with more detail.
            .filter(note -> crashes.stream().noneMatch(earlier -> earlier.pid() == note.pid()))
            .ifPresent(crashes::add);
      }
    } catch (IOException e) {
      notes.add("the probes could not go on: " + FileErrors.explain(e));
    }
    return new ProcessTreeSnapshot(views, crashes, CrashHandler.ranksIn(folder), notes);
  }

  private List<String> symbolsAt(List<String> addresses, Path maps, List<String> notes)
      throws IOException {
    String[] command =
        Stream.concat(
                Stream.of("eu-addr2line", "-C", "-S", "-M", maps.toString()), addresses.stream())
            .toArray(String[]::new);
    ToolRun.Result reading = new ToolRun(supervisor, cancellation, STACK_DEADLINE, command).await();
    // Each address gets two lines: its symbol or else its section, then its source line.
    List<String> lines = reading.output().lines().toList();
    if (lines.size() != 2 * addresses.size()) {
      notes.add(
          "eu-addr2line " + Objects.requireNonNullElse(reading.trouble(), "named no functions"));
      return List.of();
    }
    return IntStream.range(0, addresses.size())
        .mapToObj(i -> lines.get(2 * i).replaceAll("^[(?].*|\\+0x\\p{XDigit}+$", ""))
        .toList();
  }

  private List<ProcessSnapshot> readFacts(List<Long> pids) throws IOException {
    Map<Long, ToolRun> probes = new LinkedHashMap<>();
    for (long pid : pids) {
      probes.put(
          pid,
          new ToolRun(
              supervisor,
              cancellation,
              FACTS_DEADLINE,
              NativeFile.INSPECT.path().toString(),
              Long.toString(pid)));
    }
    List<ProcessSnapshot> views = new ArrayList<>();
    probes.forEach(
        (pid, probe) -> {
          ToolRun.Result reading = probe.await();
          ProcessSnapshot view = new ProcessSnapshot(pid, reading.output());
          if (reading.trouble() != null) {
            view.notes.add("the probe of /proc " + reading.trouble());
          }
          views.add(view);
        });
    return views;
  }

  private void readStacks(List<ProcessSnapshot> views) throws IOException {
    long giveUp = System.nanoTime() + STACKS_BUDGET.toNanos();
    int resampled = 0;
    for (ProcessSnapshot view : views) {
      if (System.nanoTime() > giveUp || cancellation.happened()) {
        view.notes.add("there was no time left to take its stack");
        continue;
      }
      boolean byGdb = !takeStack(view, false);
      boolean taken = !byGdb || takeStack(view, true);
      if (taken && view.spins() && resampled++ < MAX_RESAMPLED) {
        // gdb takes twenty times as long.
        for (int more = byGdb ? 2 : SPIN_SAMPLES - 1;
            more > 0 && taken && System.nanoTime() < giveUp;
            more--) {
          taken = takeStack(view, byGdb);
        }
      }
    }
  }

  private boolean takeStack(ProcessSnapshot view, boolean byGdb) throws IOException {
    String pid = Long.toString(view.pid);
    String[] command =
        byGdb
            // Arguments may hold secrets, and auto-load would run scripts that lie beside the
            // program.
            ? new String[] {
              "gdb",
              "-nx",
              "-batch",
              "-iex",
              "set auto-load off",
              "-iex",
              "set print frame-arguments none",
              "-p",
              pid,
              "-ex",
              "thread apply all bt 64"
            }
            : new String[] {"eu-stack", "-m", "-n", "64", "-p", pid};
    ToolRun.Result reading = new ToolRun(supervisor, cancellation, STACK_DEADLINE, command).await();
    Stacks stacks = Stacks.parse(reading.output(), byGdb);
    if (stacks.threads().isEmpty()) { // eu-stack also fails for a stack that is merely deep
      String said =
          reading
              .output()
              .lines()
              .filter(line -> line.contains(": "))
              .findFirst()
              .map(line -> ": " + line)
              .orElse("");
      view.notes.add(
          command[0] + " " + Objects.requireNonNullElse(reading.trouble(), "gave no stack") + said);
      return false;
    }
    view.samples.add(stacks);
    return true;
  }
}
