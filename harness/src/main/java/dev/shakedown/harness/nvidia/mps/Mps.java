package dev.shakedown.harness.nvidia.mps;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.evidence.ProcessInspector;
import dev.shakedown.harness.evidence.ToolRun;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.monitor.Observations;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.TimelineEntry;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The MPS that one trial runs under. A private daemon is started for that trial alone, so no wedge
 * can reach the next, and trials stay independent. The site's is only ever asked.
 */
public final class Mps implements AutoCloseable {
  /** How long a server may take to notice that clients have gone. */
  public static final Duration SETTLE_TIME = Duration.ofSeconds(3);

  static final String PIPE_VARIABLE = "CUDA_MPS_PIPE_DIRECTORY";

  private static final List<String> LOGS = List.of("control.log", "server.log");

  private static final List<String> SURVEY =
      List.of(
          "ps",
          "get_default_active_thread_percentage",
          "get_default_device_pinned_mem_limit 0",
          "get_default_client_priority");

  /** Each command has a deadline of its own in the helper. This is for all that one order makes. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /** The exit status of {@code shakedown-mps} when the daemon does not answer. */
  private static final int NO_ANSWER = 3;

  private static final int MAX_LOG_LENGTH = 512 << 10;

  private final Supervisor supervisor;
  private final boolean site;
  private final Path siteLogFolder;
  private final DriverLog driverLog;
  private final Duration forClients;
  private final Map<String, String> variables;
  private final Instant began;
  private final long beganAt;
  private final Map<String, Long> siteLogLengths = new HashMap<>();
  private final Map<String, String> logs = new TreeMap<>();
  private final List<TimelineEntry> orders = new ArrayList<>();
  private @Nullable PrivateDaemon daemon;
  private boolean survivors;
  private boolean serverKilled;

  /**
   * Starts nothing yet.
   *
   * @param variables those that choose the GPU
   * @param forClients the longest that a client may take to be stopped
   */
  public Mps(
      Host host,
      Supervisor supervisor,
      boolean site,
      Map<String, String> variables,
      Duration forClients) {
    this.supervisor = supervisor;
    this.began = supervisor.clock().now();
    this.beganAt = supervisor.clock().nanoTime();
    this.site = site;
    this.siteLogFolder = SiteDaemon.of(host).logFolder();
    this.driverLog = new DriverLog(host);
    this.forClients = forClients;
    this.variables = new HashMap<>(variables);
    if (site) {
      this.variables.put(PIPE_VARIABLE, SiteDaemon.of(host).pipeFolder().toString());
      LOGS.forEach(log -> siteLogLengths.put(log, siteLogFolder.resolve(log).toFile().length()));
    }
  }

  /** Returns the variables under which a client finds this daemon. */
  public Map<String, String> variables() {
    return variables;
  }

  public boolean isSite() {
    return site;
  }

  /**
   * Gives a private daemon that has no server yet, in place of any before. No client may be left.
   */
  public void restart() {
    if (site) {
      return;
    }
    stop();
    note("starts a daemon");
    try {
      daemon = new PrivateDaemon(supervisor, variables, forClients);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    variables.put(PIPE_VARIABLE, daemon.pipeFolder());
  }

  /** The private daemon is gone even if this throws {@link TrialEnded} at how it went. */
  public void stop() {
    PrivateDaemon last = daemon;
    if (last == null) {
      return;
    }
    daemon = null;
    // The daemon replaces a server that has died, so the next client may well have succeeded.
    Optional<Fault> logged = serverKilled ? Optional.empty() : MpsLog.faultIn(logsOf(last));
    note("tells the daemon to quit");
    try (last) {
      try {
        last.quit();
      } finally {
        LOGS.forEach(
            log -> logs.merge(log, MpsLog.read(last.logFolder().resolve(log), 0), Mps::joined));
        driverLog.keepMpsLogs(last.logFolder());
      }
    } finally {
      survivors |= last.hasSurvivors();
    }
    if (logged.isPresent()) {
      throw new TrialEnded(logged.get());
    }
  }

  /** What the private daemon, which is running, has logged of its server so far. */
  public ServerLog serverLog() {
    return MpsLog.ofServer(logsOf(requireNonNull(daemon, "no private daemon is running")));
  }

  /** Sends SIGKILL to the private daemon's server. */
  public void killServer() {
    note("kills the server");
    serverKilled = true;
    requireNonNull(daemon, "only a private daemon's server may be killed").killServer();
  }

  /** Has the server end a client's work, after which a signal is safe. False if it is no client. */
  public boolean terminate(long pid) {
    note("calls terminate_client for " + pid);
    ToolRun.Result reading = order("release", Long.toString(pid));
    String said = reading.output().strip();
    if (!said.isEmpty()) {
      throw new TrialEnded(
          reading.exitedWith(NO_ANSWER) ? Outcome.HUNG : Outcome.FAILED,
          "MPS did not terminate a client: " + said);
    }
    return reading.trouble() == null;
  }

  /** Returns how the private daemon has failed so far, if it has. It never waits. */
  Optional<Fault> daemonFault() {
    return daemon == null ? Optional.empty() : daemon.fault();
  }

  /** Whether the site's daemon has logged anything since this object was made. */
  boolean siteHasLogged() {
    return siteLogLengths.entrySet().stream()
        .anyMatch(log -> siteLogFolder.resolve(log.getKey()).toFile().length() != log.getValue());
  }

  /**
   * Returns an evidence file with what the daemon says of its servers, and their stacks. It must be
   * called before any client is stopped.
   */
  Map<String, String> examine(ProcessInspector inspector) {
    String state = order("state").output();
    return Map.of(
        "mps.txt", daemon == null ? state : state + "\n" + daemon.inspect(inspector).print());
  }

  /** Adds the logs to a trial's evidence and timeline. A private daemon must have stopped. */
  void addLogsTo(Observations observations) {
    logs().forEach(observations::addEvidence);
    observations.addToTimeline(moments());
  }

  /** By name. Those of a private daemon are here once it has stopped. */
  public Map<String, String> logs() {
    siteLogLengths.forEach(
        (log, length) -> logs.put(log, MpsLog.read(siteLogFolder.resolve(log), length)));
    return logs;
  }

  /** Shakedown's orders to it, and the lines of its logs. */
  public List<TimelineEntry> moments() {
    ZoneId zone = site ? ZoneId.systemDefault() : ZoneOffset.UTC;
    return Stream.concat(
            orders.stream(),
            logs().values().stream()
                .flatMap(log -> MpsLog.parse(log, zone, began, beganAt).stream()))
        .toList();
  }

  public boolean hasSurvivors() {
    return survivors;
  }

  /** Stops it, however that goes. */
  @Override
  public void close() {
    try {
      stop();
    } catch (TrialEnded e) {
      orders.add(
          new TimelineEntry(supervisor.clock().nanoTime(), "Shakedown", e.fault().detail(), true));
    }
  }

  /** The reply, with any complaint. */
  String ask(String command) {
    return order("ask", command).output().strip();
  }

  /** Asks the questions that change nothing, so that their replies are in the driver log. */
  void survey() {
    order("state");
    SURVEY.forEach(this::ask);
  }

  private static String logsOf(PrivateDaemon daemon) {
    return LOGS.stream()
        .map(log -> MpsLog.read(daemon.logFolder().resolve(log), 0))
        .collect(joining());
  }

  private ToolRun.Result order(String... words) {
    List<String> command =
        Stream.concat(Stream.of(NativeFile.MPS.path().toString()), Stream.of(words)).toList();
    try {
      return new ToolRun(
              supervisor,
              new Cancellation(supervisor.clock()),
              PATIENCE,
              Launch.of("MPS control", command).variables(variables))
          .await();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void note(String what) {
    orders.add(new TimelineEntry(supervisor.clock().nanoTime(), "Shakedown", what, false));
  }

  private static String joined(String earlier, String later) {
    String both = earlier + later;
    return both.substring(Math.max(0, both.length() - MAX_LOG_LENGTH));
  }
}
