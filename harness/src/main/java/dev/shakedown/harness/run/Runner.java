package dev.shakedown.harness.run;

import dev.shakedown.harness.Attempt;
import dev.shakedown.harness.Catalog;
import dev.shakedown.harness.Interruption;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.results.folder.RunWriter;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.TrialRecord;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the trials that a plan still lacks, and puts each on record as it ends. */
public final class Runner {
  /** Why the trials stopped. */
  public enum Ending {
    COMPLETE,
    INTERRUPTED,

    /** A process outlived SIGKILL, and would spoil every later trial. */
    SURVIVOR,
    WARDEN_LOST
  }

  private final Catalog catalog;
  private final Supervisor supervisor;
  private final RunWriter writer;
  private final Ledger ledger;
  private final Interruption interruption;

  public Runner(
      Catalog catalog,
      Supervisor supervisor,
      RunWriter writer,
      Ledger ledger,
      Interruption interruption) {
    this.catalog = catalog;
    this.supervisor = supervisor;
    this.writer = writer;
    this.ledger = ledger;
    this.interruption = interruption;
  }

  /** Shows each trial to the listener once it is in the record and the ledger. */
  public Ending run(Consumer<TrialRecord> listener) throws IOException {
    Ending ending = runTrials(listener);
    writer.finish(ending == Ending.COMPLETE ? RunState.COMPLETE : RunState.INTERRUPTED);
    return ending;
  }

  private Ending runTrials(Consumer<TrialRecord> listener) throws IOException {
    Schedule schedule = new Schedule(writer.header().seed(), ledger);
    long runBegan = System.nanoTime() - ledger.elapsed().toNanos();
    for (OptionalInt next = schedule.next(); next.isPresent(); next = schedule.next()) {
      int index = next.getAsInt();
      long seed = schedule.seedFor(index);
      Instant started = Instant.now().truncatedTo(ChronoUnit.MILLIS);
      long began = System.nanoTime();
      Attempt attempt =
          interruption.happened()
              ? null
              : attempt(ledger.plan().points().get(index), seed).orElse(null);
      if (attempt == null) {
        return Ending.INTERRUPTED;
      }
      long ended = System.nanoTime();
      TrialRecord trial =
          new TrialRecord(
              ledger.trials() + 1,
              index,
              seed,
              started,
              ended - began,
              ended - runBegan,
              attempt.fault(),
              keepEvidence(index, seed, attempt),
              attempt.usage(),
              attempt.metrics(),
              attempt.latencies());
      writer.append(trial);
      ledger.add(trial);
      listener.accept(trial);
      if (attempt.survivors() || supervisor.isLost()) {
        return attempt.survivors() ? Ending.SURVIVOR : Ending.WARDEN_LOST;
      }
    }
    return Ending.COMPLETE;
  }

  private Optional<Attempt> attempt(Point point, long seed) throws IOException {
    Deadlines deadlines =
        new Deadlines(Duration.ofNanos(point.stallNs()), Duration.ofNanos(point.timeoutNs()));
    return Attempt.run(
        catalog.get(point.scenario()),
        new Params(point.params()),
        seed,
        deadlines,
        supervisor,
        interruption);
  }

  private @Nullable String keepEvidence(int point, long seed, Attempt attempt) throws IOException {
    Fault fault = attempt.fault();
    if (fault == null
        || attempt.transcripts().isEmpty()
        || ledger.evidenceKept(point, fault) >= Evidence.MOST_KEPT) {
      return null;
    }
    return writer.keepEvidence(
        ledger.trials() + 1,
        Evidence.of(ledger.plan().points().get(point), seed, fault, attempt.transcripts()));
  }
}
