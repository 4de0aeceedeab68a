package dev.shakedown.harness.mpi;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.evidence.Diagnosis;
import dev.shakedown.harness.evidence.ErrorLine;
import dev.shakedown.harness.evidence.ProcessTreeSnapshot;
import dev.shakedown.harness.evidence.RankCrash;
import dev.shakedown.harness.monitor.Observations;
import dev.shakedown.harness.monitor.TrialMonitor;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Clock;
import dev.shakedown.harness.process.Exit;
import dev.shakedown.harness.process.FailedProcess;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.ExhaustedResource;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns what a keeper saw of a launcher into what happened to the ranks. */
final class MpiFailureAnalyzer implements TrialMonitor {
  private static final int MAX_IN_DETAIL = 2;
  private static final int MAX_BESIDE_STACK = 6;
  private static final int MAX_LINKS = 3;

  /** The points at which a rank has started, since this JVM did. */
  private static final Set<MpiLaunchConfig> PROVEN = ConcurrentHashMap.newKeySet();

  private static final Pattern REASON =
      Pattern.compile(
          "(?i)^(?!.*TMPDIR)(ssh: |srun: error: |.*(no such file|permission denied|unknown"
              + " option|unrecognized|could not access|not found))");

  private final Clock clock;
  private final MpiLaunchConfig config;
  private final Child launcher;
  private final Supplier<RankStates> live;
  private final MpiCleanup cleanup;
  private @Nullable RankStates frozen;
  private long frozenAt;

  MpiFailureAnalyzer(
      Clock clock,
      MpiLaunchConfig config,
      Child launcher,
      Supplier<RankStates> live,
      MpiCleanup cleanup) {
    this.clock = clock;
    this.config = config;
    this.launcher = launcher;
    this.live = live;
    this.cleanup = cleanup;
  }

  @Override
  public void onFailure() {
    frozen = live.get();
    frozenAt = clock.nanoTime();
  }

  @Override
  public Optional<Fault> finish(@Nullable Fault failure, Observations observations) {
    if (frozen == null) {
      onFailure(); // Another monitor may still fail the trial.
    }
    if (requireNonNull(frozen).all().stream().anyMatch(RankState::started)) {
      PROVEN.add(config);
    }
    RankStates last = live.get();
    if (!last.all().stream().allMatch(RankState::ended)) {
      cleanup.sweep(last);
    }
    return Optional.empty();
  }

  @Override
  public Diagnosis explain(
      Diagnosis plain, TrialProcesses processes, ProcessTreeSnapshot snapshot) {
    FailedProcess failedProcess = processes.history().failedProcess();
    RankStates rankStates = requireNonNull(frozen);
    Fault fault =
        failedProcess == null
            ? plain.fault()
            : cause(plain.fault(), rankStates, failedProcess.output(), snapshot);
    List<String> lines =
        rankStates.byInterest().stream().map(rank -> rankStates.describe(rank) + "\n").toList();
    Map<String, String> files = new LinkedHashMap<>(plain.files());
    files.put("ranks.txt", String.join("", lines));
    files.put(
        RunFolder.STACK_FILE,
        fault.outcome() != Outcome.HUNG
            ? ""
            : lines.stream().limit(MAX_BESIDE_STACK).collect(joining())
                + snapshot.stackOfRank(rankStates.byInterest().get(0).number()));
    if (fault.outcome() != Outcome.ERROR && rankStates.messages() > 0) {
      String time = Formats.elapsed(Duration.ofNanos(frozenAt - launcher.startedAt()));
      fault =
          fault.withNote(
              "after " + time + " and " + Formats.count(rankStates.messages(), "message"));
    }
    return new Diagnosis(fault.withSurvivor(plain.fault().survivor()), files);
  }

  Fault unfinished(RankStates rankStates, String how) {
    String signature =
        "the job ended in " + rankStates.phase() + " without an end record from every rank";
    List<String> missing =
        rankStates.all().stream().filter(rank -> !rank.ended()).map(rankStates::name).toList();
    return new Fault(
            Outcome.FAILED,
            signature,
            "the launcher "
                + how
                + ", and there is no end record from "
                + Formats.firstFew(missing, MAX_LINKS, ", ")
                + ", in "
                + rankStates.phase())
        .withCause(Cause.JOB_UNFINISHED)
        .withPhase(rankStates.phase());
  }

  private Fault cause(
      Fault seen, RankStates rankStates, String output, ProcessTreeSnapshot snapshot) {
    boolean announced = seen.cause() == Cause.REPORTED && MpiJob.ROLE.equals(seen.role());
    Fault told = announced ? seen.withCause(Cause.RANK_REPORTED).withRole("rank") : seen;
    boolean anyStarted = rankStates.all().stream().anyMatch(RankState::started);
    if (announced && seen.outcome() != Outcome.FAILED) {
      return placed(told, rankStates);
    }
    if (rankStates.hasDoomed()) {
      return seen.outcome() == Outcome.HUNG
          ? jobHung("the job did not end once it had lost a rank", rankStates)
          : told;
    }
    String said = output.replaceAll("@shakedown .*\n?", "");
    Optional<Fault> crash = RankCrash.diagnose(seen, rankStates.crash(), said, snapshot);
    if (crash.isPresent() || announced) {
      return crash.orElseGet(() -> placed(told, rankStates));
    }
    if (seen.outcome() == Outcome.HUNG) {
      return anyStarted ? hang(rankStates) : unstarted(Outcome.HUNG, "kept waiting", said);
    }
    Optional<Exit> exit = launcher.exit();
    if (exit.isEmpty()
        || exit.get().signal() != 0
        || seen.outcome() == Outcome.LEAKED
        || seen.cause() == Cause.SUPERVISION_LOST) {
      return seen;
    }
    if (!anyStarted) {
      return unstarted(Outcome.FAILED, exit.get().toString(), said);
    }
    return quoting(
        rankStates.all().stream().allMatch(RankState::ended)
            ? Fault.of(
                Outcome.FAILED,
                Cause.LAUNCHER_FAILED,
                "every rank finished, but the launcher " + exit.get())
            : unfinished(rankStates, exit.get().toString()),
        said);
  }

  /** A launch that has never worked says more of how it was set up than of the hosts. */
  private Fault unstarted(Outcome outcome, String how, String said) {
    Fault fault =
        quoting(
            new Fault(
                    PROVEN.contains(config) || ExhaustedResource.markedIn(said).isPresent()
                        ? outcome
                        : Outcome.ERROR,
                    "no rank started",
                    "no rank started, and the launcher " + how)
                .withCause(Cause.NO_RANK_STARTED),
            said);
    return config.isLocal()
        ? fault
        : fault.withNote("every host must be reachable, and see " + config.cacheFolder());
  }

  /** So that a host which keeps corrupting messages stands out in the table of failures. */
  private Fault placed(Fault wrong, RankStates rankStates) {
    String hosts =
        wrong.ranks().stream()
            .filter(number -> number >= 0 && number < rankStates.all().size())
            .map(number -> rankStates.all().get(number).host())
            .distinct()
            .collect(joining(" to "));
    return config.isLocal() ? wrong : wrong.withPlace(hosts);
  }

  private static Fault hang(RankStates rankStates) {
    RankState first = rankStates.byInterest().get(0);
    String signature;
    if (!rankStates.cutLinks().isEmpty()) {
      signature =
          "TCP gets no answer between "
              + Formats.firstFew(rankStates.cutLinks(), MAX_LINKS, ", and between ");
    } else if (first.ended()) {
      signature = "every rank finished, but the job did not end";
    } else if (!first.started() || first.isSilent()) {
      signature =
          first.started() ? "a rank fell silent in " + first.phase() : "a rank never started";
    } else {
      signature =
          "ranks wait in "
              + first.phase()
              + (first.call().isEmpty() ? "" : " (" + first.call() + ")");
    }
    return jobHung(signature, rankStates)
        .withPhase(first.phase())
        .withCall(first.call().isEmpty() ? null : first.call());
  }

  private static Fault jobHung(String signature, RankStates rankStates) {
    return new Fault(Outcome.HUNG, signature, signature + ": " + waits(rankStates))
        .withCause(Cause.JOB_HUNG);
  }

  private static String waits(RankStates rankStates) {
    return rankStates.byInterest().stream()
        .limit(MAX_IN_DETAIL)
        .map(rankStates::describe)
        .collect(joining("; "));
  }

  /** A launcher gives its reason first, and advice after it. */
  private static Fault quoting(Fault fault, String output) {
    List<String> lines = ErrorLine.lines(output);
    Optional<String> line =
        lines.stream()
            .filter(REASON.asPredicate())
            .findFirst()
            .or(() -> ErrorLine.likeAnError(output))
            .or(() -> lines.stream().findFirst());
    return fault.withQuote(line.map(ErrorLine::quote).orElse(null));
  }
}
