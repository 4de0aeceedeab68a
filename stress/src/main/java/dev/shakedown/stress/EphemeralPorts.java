package dev.shakedown.stress;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.host.ResourceLimits;
import dev.shakedown.harness.ports.Network;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Opens and closes TCP connections until the ephemeral ports run out. A closed connection keeps its
 * port in TIME_WAIT, so a host whose jobs connect often can run out with hardly any connection
 * open.
 */
@AutoService(Scenario.class)
public final class EphemeralPorts implements Scenario {
  private static final String BIND = "bind";

  private static final Axis<String> CALL =
      Axis.choice(
              "call",
              "the system call that takes the port; Open MPI binds before it connects",
              "connect",
              BIND)
          .byDefault("connect");
  private static final Axis<Integer> RATE =
      Axis.count("rate", "connections per second, over all threads", 1, 1_000_000).byDefault(5000);
  private static final Axis<Integer> CONCURRENCY =
      Axis.count("concurrency", "how many threads make the connections", 1, 1024).byDefault(4);
  private static final Axis<Duration> WINDOW =
      Axis.duration("window", "how long a trial lasts if the ports do not run out", "20ms", "1h")
          .byDefault("10s");
  private static final Axis<Duration> PATIENCE =
      Axis.duration(
              "patience", "the longest that a trial waits for the ports to come back", "1ms", "1h")
          .byDefault("150s");

  private static final Metric CONNECTIONS =
      Metric.higher("connections_to_exhaustion", "connections made", Metric.COUNT);
  private static final Metric TIME_TO_RUN_OUT =
      Metric.higher("exhaustion_ns", "time to run out", Formats.NANOS);
  private static final Metric RECOVERY =
      Metric.lower("recovery_ns", "recovery time", Formats.NANOS);
  private static final Metric SUSTAINED_RATE =
      Metric.higher("sustained_per_second", "sustained rate", Metric.PER_SECOND);
  private static final List<Latency> CONNECT_TIMES =
      List.of(connectTime(1), connectTime(2), connectTime(3), connectTime(4));

  /** Linux fixes this time when it is compiled. */
  private static final Duration TIME_WAIT = Duration.ofSeconds(60);

  /**
   * A port may come back this late, because the kernel's timer is coarse and the host may be busy.
   */
  private static final Duration TIMER_SLACK = Duration.ofSeconds(15);

  @Override
  public Spec spec() {
    Spec spec =
        Spec.named(
                "ports.ephemeral",
                "Opens and closes TCP connections until TIME_WAIT uses up the ephemeral ports, and"
                    + " measures how soon they come back.")
            .caveat(
                "Each predicted value belongs to the metric before it. It is computed from the"
                    + " number of ports, the rate, and how long a closed connection keeps its"
                    + " port.")
            .requirements("a private network")
            .axes(CALL, Network.REUSE, RATE, CONCURRENCY, WINDOW, PATIENCE)
            .defaultWhen(
                WINDOW,
                TIME_WAIT.plusSeconds(10),
                "with call=bind or reuse=off",
                EphemeralPorts::cannotReusePorts)
            .inPrivateNetwork(1000, params -> true)
            .needs(params -> ResourceLimits.lackOfRoomFor(params.value(CONCURRENCY), 2, 0))
            .needs(params -> ResourceLimits.lackOfDescriptors(2 * params.value(CONCURRENCY)))
            .latencies(CONNECT_TIMES.toArray(Latency[]::new))
            .expectsExhaustionAt(CONNECTIONS)
            .deadlines(EphemeralPorts::deadlines)
            .trials(3);
    for (Metric metric : List.of(CONNECTIONS, TIME_TO_RUN_OUT, RECOVERY, SUSTAINED_RATE)) {
      spec.metricsIfAny(metric, predicted(metric));
    }
    return spec;
  }

  @Override
  public void run(Trial trial) {
    Child churn = trial.start(churn(trial.params())).awaitSuccess();
    long ports = churn.count("range") - 1; // The server takes one port.
    Duration hold = holdTime(trial, churn);

    // The range can fill only if tcp_max_tw_buckets lets every port be in TIME_WAIT.
    boolean allCanWait = churn.count("most_waiting") >= ports;
    double timeToFillNs = 1e9 * (double) ports / trial.value(RATE);
    boolean shouldRunOut = allCanWait && timeToFillNs < (double) hold.toNanos();
    if (shouldRunOut) {
      trial.record(predicted(SUSTAINED_RATE), 1e9 * (double) ports / (double) hold.toNanos());
      trial.record(predicted(CONNECTIONS), (double) ports);
      trial.record(predicted(TIME_TO_RUN_OUT), timeToFillNs);
      trial.record(predicted(RECOVERY), (double) hold.toNanos() - timeToFillNs);
    } else {
      trial.record(predicted(SUSTAINED_RATE), trial.value(RATE));
    }
    trial.recordFrom(churn, CONNECT_TIMES.toArray(Latency[]::new));

    if (churn.count("exhausted") == 0) {
      judgeSustainedRate(trial, churn, hold, shouldRunOut);
    } else {
      throw judgeExhaustion(trial, churn, hold, ports);
    }
  }

  /** The script shows a wrong answer, a hang or an error, but does not judge the measurements. */
  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return Optional.of(ShellTrial.of(ShellTrial.line(churn(params)), NativeFile.CHURN));
  }

  /** Returns how long a closed connection keeps its port. */
  private static Duration holdTime(Trial trial, Child churn) {
    if (trial.value(CALL).equals(BIND) || churn.count("reuse_delay") == 0) {
      return TIME_WAIT;
    }
    return Duration.ofNanos(churn.count("reuse_delay"));
  }

  private static void judgeSustainedRate(
      Trial trial, Child churn, Duration hold, boolean shouldRunOut) {
    double achievedRate = 1e9 * (double) churn.count("filled") / churn.value("elapsed");
    if (shouldRunOut && 2 * achievedRate < trial.value(RATE)) {
      throw new TrialEnded(
          Outcome.ERROR,
          "this host made only "
              + Math.round(achievedRate)
              + " connections a second, so the rate is untested; lower it, or raise concurrency");
    }
    // A shorter trial has not shown that the ports come back in time.
    if (churn.count("elapsed") > hold.toNanos()) {
      trial.record(SUSTAINED_RATE, achievedRate);
    }
  }

  /** Running out is expected, unless it came far too early or no port came back. */
  private static TrialEnded judgeExhaustion(Trial trial, Child churn, Duration hold, long ports) {
    long connections = churn.count("filled");
    String refusal =
        trial.value(CALL)
            + " gave "
            + churn.text("refusal")
            + " after "
            + Formats.count(connections, "connection");

    // On the host's own network, other jobs may hold any number of the ports.
    boolean ranOutEarly = Network.of(trial.params()).isPrivate() && 2 * connections < ports;
    if (connections == 0 || ranOutEarly) {
      return new TrialEnded(
          Outcome.FAILED, refusal + ", though the range has " + ports + " ports for them");
    }
    boolean recovered = churn.count("recovery") > 0;
    boolean waitedLongEnough = trial.value(PATIENCE).compareTo(hold.plus(TIMER_SLACK)) > 0;
    if (!recovered && waitedLongEnough) {
      return new TrialEnded(Outcome.FAILED, refusal + ", and no port came back");
    }

    trial.record(CONNECTIONS, (double) connections);
    trial.record(TIME_TO_RUN_OUT, churn.value("exhausted"));
    if (recovered) {
      trial.record(RECOVERY, churn.value("recovery"));
    }
    if (churn.count("turnover") > 0) {
      trial.record(SUSTAINED_RATE, 1e9 * (double) connections / churn.value("turnover"));
    }
    return new TrialEnded(Outcome.EXHAUSTED, refusal);
  }

  private static Launch churn(Params params) {
    Launch program = Launch.withStatusLines("churn", NativeFile.CHURN);
    return params.passedTo(program, CALL, RATE, CONCURRENCY, WINDOW, PATIENCE);
  }

  private static boolean cannotReusePorts(Params params) {
    return params.value(CALL).equals(BIND) || params.value(Network.REUSE) == Network.Reuse.OFF;
  }

  private static Deadlines deadlines(Params params) {
    return Deadlines.allowing(
        Duration.ofSeconds(1), params.value(WINDOW).plus(params.value(PATIENCE)));
  }

  private static Metric predicted(Metric measured) {
    return new Metric(
        "predicted_" + measured.name(), "predicted", measured.unit(), measured.better(), false);
  }

  /** Returns the time to connect while one quarter of the range, from 1 to 4, is being filled. */
  private static Latency connectTime(int quarter) {
    String label = 25 * (quarter - 1) + "-" + 25 * quarter + "% full";
    return Latency.ofStage("connect_q" + quarter, new Latency.Stage("connect", label));
  }
}
