package dev.shakedown.harness.process;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.folder.FolderTree;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.ResourceUsage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The processes of one trial, with their private temporary folder and their deadlines. One thread
 * uses it. Events take effect only while that thread waits, so it needs no locks.
 */
public final class TrialProcesses implements AutoCloseable {
  private static final long POLL_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(20);

  /** Evidence is kept for this many of the children that ended well, besides all the others. */
  private static final int MAX_ENDED_CHILDREN = 16;

  private final Supervisor supervisor;
  private final Clock clock;
  private final BooleanSupplier interrupted;
  private final Runnable onEvent;
  private final HangDetector hangDetector;
  private final Path folder;
  private final long suspendedBeforeNs;
  private final BlockingQueue<WardenEvent> inbox = new LinkedBlockingQueue<>();
  private final Map<Integer, ChildState> live = new LinkedHashMap<>();
  private final Deque<ChildState> ended = new ArrayDeque<>();
  private final EventLog eventLog = new EventLog();
  private Supplier<Optional<Fault>> monitors = Optional::empty;
  private List<ChildState> childrenAtFailure = List.of();
  private @Nullable Fault fault;
  private long faultAtNs;
  private long stoppedAtNs;
  private @Nullable ChildState failedProcess;
  private ResourceUsage usage = ResourceUsage.NONE;
  private long nextPollNs;
  private boolean stopping;
  private boolean frozen;
  private Duration silence = Duration.ZERO;
  private @Nullable String survivor;

  /** Once {@code interrupted} is true, waiting throws {@link CancellationException}. */
  public TrialProcesses(Supervisor supervisor, Deadlines deadlines, BooleanSupplier interrupted)
      throws IOException {
    this(supervisor, deadlines, interrupted, () -> {});
  }

  /** For a caller that never waits: the onEvent rings, on another thread, to {@link #advance}. */
  public TrialProcesses(
      Supervisor supervisor, Deadlines deadlines, BooleanSupplier interrupted, Runnable onEvent)
      throws IOException {
    this.onEvent = onEvent;
    this.supervisor = supervisor;
    this.clock = supervisor.clock();
    this.interrupted = interrupted;
    this.suspendedBeforeNs = supervisor.suspendedNs();
    this.folder = supervisor.newFolder();
    this.nextPollNs = clock.nanoTime();
    this.hangDetector = new HangDetector(deadlines, nextPollNs);
  }

  public Clock clock() {
    return clock;
  }

  /** The {@code TMPDIR} of its processes, which is removed when it is closed. */
  public Path folder() {
    return folder;
  }

  /** Where its processes note crashes. That is beside their folder, which they may remove. */
  public static Path crashFolderOf(Path folder) {
    return folder.resolveSibling(folder.getFileName() + ".notes");
  }

  /** From now on, each check of the deadlines also asks this for a fault that ends the trial. */
  public void pollWith(Supplier<Optional<Fault>> monitors) {
    this.monitors = monitors;
  }

  public Child start(Launch launch) {
    return start(launch, false);
  }

  /**
   * For a command that is run again and again: its keeper may serve other crews before and after. A
   * keeper cannot leave a network, or find its first folder again, so such launches get their own.
   */
  public Child startWithReusedKeeper(Launch launch) {
    String directory = launch.directory();
    return start(
        launch, launch.networkOwnerPid() == 0 && directory != null && directory.startsWith("/"));
  }

  private Child start(Launch launch, boolean keeperStays) {
    ChildState state = new ChildState(launch, clock.nanoTime());
    state.reusesKeeper = keeperStays;
    int id =
        supervisor.start(
            launch.variable("TMPDIR", folder.toString()),
            keeperStays,
            event -> {
              inbox.add(event);
              onEvent.run();
            });
    live.put(id, state);
    return new Child(this, id, state);
  }

  /** Waits until a time by {@link Clock#nanoTime}, still watching every child. */
  public void pauseUntil(long time) {
    await(() -> clock.nanoTime() >= time, time);
  }

  /** Takes the events that have come and checks the deadlines, without waiting. */
  public void advance() {
    takeEvents(0);
    if (fault == null && !stopping && !isEmpty()) {
      poll();
    }
  }

  /** Whether every child, and all that it started, has gone. */
  public boolean isEmpty() {
    return live.isEmpty();
  }

  /**
   * Marks the moment of the fault, before any probe or signal, and has the output so far sent.
   * Returns the keepers, below which the live processes are; the culprit's is first.
   */
  public List<ProcessHandle> freeze() {
    frozen = true;
    childrenAtFailure =
        Stream.concat(Stream.ofNullable(failedProcess), live.values().stream()).distinct().toList();
    live.keySet().forEach(id -> supervisor.send(WardenCommand.flush(id)));
    return childrenAtFailure.stream()
        .filter(child -> !child.gone && child.keeperPid != 0)
        .map(child -> child.keeperPid)
        .flatMap(pid -> ProcessHandle.of(pid).stream())
        .toList();
  }

  /** Begins to stop every child: asks it to finish, then sends SIGTERM, then SIGKILL. */
  public void stop() {
    stoppedAtNs = stopping ? stoppedAtNs : clock.nanoTime();
    stopping = true;
    boolean hung = fault != null && fault.outcome() == Outcome.HUNG;
    live.forEach(
        (id, child) ->
            supervisor.send(
                hung && child.equals(failedProcess) && !child.mayHaveWorkInFlight()
                    ? WardenCommand.abandon(id)
                    : WardenCommand.stop(id)));
  }

  /** Records a fault that the scenario found. */
  public void fail(Fault found) {
    fail(found, null);
  }

  void fail(Fault found, @Nullable ChildState child) {
    if (fault == null || found.outranks(fault)) {
      fault = found;
      faultAtNs = clock.nanoTime();
      eventLog.add(new TimelineEntry(faultAtNs, "Shakedown", found.toString(), true));
      failedProcess = child;
      silence = Duration.ofNanos(child == null ? 0 : clock.nanoTime() - child.lastProgressNs);
    }
  }

  /** When the fault was found, by {@link Clock#nanoTime}. */
  public long faultAtNs() {
    return faultAtNs;
  }

  public List<TimelineEntry> timeline() {
    return eventLog.entries();
  }

  /** How many children of this role, of those there at the fault, came to each end. */
  public Map<String, Long> endingsOf(String role) {
    return childrenAtFailure.stream()
        .filter(child -> child.launch.role().equals(role))
        .collect(
            Collectors.groupingBy(
                child ->
                    child.equals(failedProcess)
                        ? requireNonNull(fault).outcome().toString()
                        : child.endingAfterStop(stoppedAtNs),
                TreeMap::new,
                Collectors.counting()));
  }

  /** Records a fault even over one that would win, which must be one that was expected. */
  public void replaceFault(Fault found) {
    fault = null;
    fail(found);
  }

  /** The worst fault so far. Final once the crew is closed. */
  public @Nullable Fault fault() {
    return fault == null || survivor == null ? fault : fault.withSurvivor(survivor);
  }

  /** Null if the fault is the scenario's own finding. */
  public @Nullable FailedProcess failedProcess() {
    return failedProcess == null
        ? null
        : new FailedProcess(
            failedProcess.pid,
            failedProcess.launch.printsStatusLines(),
            failedProcess.outputBeforeFreeze(),
            failedProcess.errorTail,
            failedProcess.failingLine(),
            silence,
            failedProcess.advice);
  }

  /** Whether Shakedown has been suspended since this crew was made, which spoils its timings. */
  public boolean wasSuspended() {
    return supervisor.suspendedNs() > suspendedBeforeNs;
  }

  public ResourceUsage usage() {
    return usage;
  }

  /** Whether a process outlived SIGKILL, and so may still hold the device or the CPU. */
  public boolean hasSurvivors() {
    return survivor != null;
  }

  /** Whether the fault could be a scheduler cancelling the job, Shakedown and all. */
  public boolean looksCancelled() {
    // A benchmark supervises its own children, so their exits are known only from its fault.
    return (fault != null && fault.diedOfCancellingSignal())
        || (failedProcess != null
            && failedProcess.exit != null
            && !failedProcess.wasSignalled()
            && failedProcess.exit.looksCancelled());
  }

  /** The culprit first, then the last children to end. */
  public List<ProcessOutput> outputs() {
    return Stream.concat(Stream.ofNullable(failedProcess), ended.stream())
        .distinct()
        .map(ProcessOutput::of)
        .toList();
  }

  /** Stops every child that is left, waits for that, and removes the folder. */
  @Override
  public void close() {
    takeEvents(0);
    stop();
    long patience =
        live.values().stream()
            .mapToLong(child -> child.launch.stopTimeouts().total().toNanos())
            .max()
            .orElse(0);
    // Counted in looks, so that time for which this JVM is suspended does not count.
    for (long looks = 2 * patience / POLL_INTERVAL_NS; !live.isEmpty() && looks > 0; ) {
      looks -= takeEvents(POLL_INTERVAL_NS) ? 0 : 1;
    }
    if (!live.isEmpty()) {
      survivor = "a keeper";
      fail(Fault.of(Outcome.ERROR, "a keeper did not answer when told to stop"));
    }
    FolderTree.remove(folder); // the warden tries again as it exits, and names any mount
    if (crashFolderOf(folder).toFile().exists()) {
      FolderTree.remove(crashFolderOf(folder));
    }
  }

  void send(WardenCommand command) {
    supervisor.send(command);
  }

  void await(BooleanSupplier condition) {
    await(condition, Long.MAX_VALUE);
  }

  private void await(BooleanSupplier condition, long wakeAt) {
    takeEvents(0);
    while (fault == null) {
      if (interrupted.getAsBoolean()) {
        throw new CancellationException();
      }
      if (condition.getAsBoolean()) {
        return;
      }
      poll();
      takeEvents(fault == null ? Math.min(nextPollNs, wakeAt) - clock.nanoTime() : 0);
    }
    throw new TrialEnded(fault);
  }

  private void poll() {
    long now = clock.nanoTime();
    if (now >= nextPollNs) {
      nextPollNs = now + POLL_INTERVAL_NS;
      HangDetector.Alarm alarm = hangDetector.check(now, live.values());
      if (alarm != null) {
        fail(alarm.fault(), alarm.child());
      } else {
        monitors.get().ifPresent(this::fail);
      }
    }
  }

  /** Waits this long at most for an event, and takes all that are there. False if none came. */
  private boolean takeEvents(long nanos) {
    WardenEvent first;
    try {
      first = clock.poll(inbox, nanos);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
    if (first == null) {
      return false;
    }
    List<WardenEvent> events = new ArrayList<>(List.of(first));
    inbox.drainTo(events);
    events.forEach(this::take);
    return true;
  }

  private void take(WardenEvent event) {
    ChildState child = requireNonNull(live.get(event.child()));
    Fault shown = child.apply(event);
    eventLog.addEvent(event, child);
    if (shown != null
        && !child.acceptsAsExpected(shown)
        && (event.kind() == WardenEvent.Kind.GONE || !causedByStopping(shown))) {
      fail(shown, child);
    }
    if (child.gone) {
      live.remove(event.child());
      if (child.reusesKeeper) {
        // After a fault, a probe or an order that was meant for this child could reach the next.
        supervisor.releaseKeeper(
            event.child(), fault == null && !frozen && !stopping && child.survivor == null);
      }
      usage = usage.plus(child.usage);
      survivor = child.survivor == null ? survivor : child.survivor;
      ended.addFirst(child);
      if (ended.size() > MAX_ENDED_CHILDREN) {
        ended.removeLast();
      }
    }
  }

  /** A job that is cut off often fails or crashes on its way down, which is not why it was. */
  private boolean causedByStopping(Fault shown) {
    return (frozen || stopping)
        && fault != null
        && (shown.outcome() == Outcome.CRASHED || shown.outcome() == Outcome.FAILED);
  }
}
