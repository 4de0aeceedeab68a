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
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A closed connection keeps its port in TIME_WAIT, so a host whose jobs connect often enough has
 * none left, though hardly any is open.
 */
@AutoService(Scenario.class)
public final class EphemeralPorts implements Scenario {
  private static final String BIND = "bind";

  /** Linux fixes it at compile time. */
  private static final Duration TIME_WAIT = Duration.ofSeconds(60);

  /** Its timer is coarse, and the host may be busy. */
  private static final Duration LATEST = Duration.ofSeconds(15);

  private static final Axis<String> CALL =
      Axis.choice(
              "call",
              "the call that takes the port; Open MPI binds before it connects",
              "connect",
              BIND)
          .byDefault("connect");
  private static final Axis<Integer> RATE =
      Axis.count("rate", "connections a second, in all", 1, 1_000_000).byDefault(5000);
  private static final Axis<Integer> CONCURRENCY =
      Axis.count("concurrency", "threads that make them", 1, 1024).byDefault(4);
  private static final Axis<Duration> WINDOW =
      Axis.duration("window", "how long it goes on if no port is refused", "20ms", "1h")
          .byDefault("10s");
  private static final Axis<Duration> PATIENCE =
      Axis.duration("patience", "how long it goes on after a refusal, at most", "1ms", "1h")
          .byDefault("150s");

  private static final Metric FILLED =
      Metric.higher("connections_to_exhaustion", "ran out after", Metric.COUNT);
  private static final Metric TIME = Metric.higher("exhaustion_ns", "ran out in", Formats.NANOS);
  private static final Metric RECOVERY = Metric.lower("recovery_ns", "recovered in", Formats.NANOS);
  private static final Metric SUSTAINED =
      Metric.higher("sustained_per_second", "sustained", Metric.PER_SECOND);

  private static final List<Latency> QUARTERS =
      IntStream.rangeClosed(1, 4)
          .mapToObj(
              quarter ->
                  new Latency(
                      "connect_q" + quarter,
                      "connect, " + 25 * (quarter - 1) + "-" + 25 * quarter + "% full"))
          .toList();

  @Override
  public Spec spec() {
    Spec spec =
        Spec.named(
                "ports.ephemeral",
                "Opens and closes connections until the ephemeral ports run out, and times their"
                    + " return.")
            .requirements("a private network")
            .axes(CALL, Network.REUSE, RATE, CONCURRENCY, WINDOW, PATIENCE)
            .defaultWhen(
                WINDOW,
                TIME_WAIT.plusSeconds(10),
                "with call=bind or reuse=off",
                params ->
                    params.value(CALL).equals(BIND)
                        || params.value(Network.REUSE) == Network.Reuse.OFF)
            .inPrivateNetwork(1000, params -> true)
            .needs(params -> ResourceLimits.lackOfRoomFor(params.value(CONCURRENCY), 2, 0))
            .needs(params -> ResourceLimits.lackOfDescriptors(2 * params.value(CONCURRENCY)))
            .latencies(QUARTERS.toArray(Latency[]::new))
            .expectsExhaustionAt(FILLED)
            .deadlines(
                params ->
                    Deadlines.allowing(
                        Duration.ofSeconds(1), params.value(WINDOW).plus(params.value(PATIENCE))))
            .trials(3);
    Stream.of(FILLED, TIME, RECOVERY, SUSTAINED)
        .forEach(metric -> spec.metricsIfAny(metric, predicted(metric)));
    return spec;
  }

  @Override
  public void run(Trial trial) {
    Child churn = trial.start(churn(trial.params())).awaitSuccess();
    Duration hold =
        trial.value(CALL).equals(BIND) || churn.count("reuse_delay") == 0
            ? TIME_WAIT
            : Duration.ofNanos(churn.count("reuse_delay"));
    long ports = churn.count("range") - 1; // the server has one
    boolean mustRunOut = predict(trial, ports, hold, churn.count("most_waiting") >= ports);
    QUARTERS.forEach(quarter -> trial.record(quarter, churn.latency(quarter.name())));

    long filled = churn.count("filled");
    if (churn.count("exhausted") == 0) {
      double offered = 1e9 * (double) filled / churn.value("elapsed");
      if (mustRunOut && 2 * offered < trial.value(RATE)) {
        throw new TrialEnded(
            Outcome.ERROR,
            "this host made only "
                + Math.round(offered)
                + " connections a second, so the rate is untested; lower it, or raise concurrency");
      }
      if (churn.count("elapsed")
          > hold.toNanos()) { // or it has not shown that ports come back in time
        trial.record(SUSTAINED, offered);
      }
      return;
    }
    String refusal =
        trial.value(CALL)
            + " gave "
            + churn.text("refusal")
            + " after "
            + Formats.count(filled, "connection");
    if (filled == 0 || (Network.of(trial.params()).isPrivate() && 2 * filled < ports)) {
      throw new TrialEnded(
          Outcome.FAILED, refusal + ", though the range has " + ports + " ports for them");
    }
    if (churn.count("recovery") == 0 && trial.value(PATIENCE).compareTo(hold.plus(LATEST)) > 0) {
      throw new TrialEnded(Outcome.FAILED, refusal + ", and no port came back");
    }
    trial.record(FILLED, (double) filled);
    trial.record(TIME, churn.value("exhausted"));
    if (churn.count("recovery") > 0) {
      trial.record(RECOVERY, churn.value("recovery"));
    }
    if (churn.count("turnover") > 0) {
      trial.record(SUSTAINED, 1e9 * (double) filled / churn.value("turnover"));
    }
    throw new TrialEnded(Outcome.EXHAUSTED, refusal);
  }

  /** It shows a wrong answer, a hang or an error, and judges none of the figures. */
  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return Optional.of(ShellTrial.of(ShellTrial.line(churn(params)), NativeFile.CHURN));
  }

  /**
   * Returns whether the range should fill, which it never does unless every closed connection
   * waits.
   */
  private static boolean predict(Trial trial, long ports, Duration hold, boolean allWait) {
    double fillingNs = 1e9 * (double) ports / trial.value(RATE);
    boolean runsOut = allWait && fillingNs < (double) hold.toNanos();
    trial.record(
        predicted(SUSTAINED),
        runsOut ? 1e9 * (double) ports / (double) hold.toNanos() : trial.value(RATE));
    if (runsOut) {
      trial.record(predicted(FILLED), (double) ports);
      trial.record(predicted(TIME), fillingNs);
      trial.record(predicted(RECOVERY), (double) hold.toNanos() - fillingNs);
    }
    return runsOut;
  }

  private static Metric predicted(Metric measured) {
    return new Metric(
        "predicted_" + measured.name(), "predicted", measured.unit(), measured.better(), false);
  }

  private static Launch churn(Params params) {
    return params.passedTo(
        Launch.withStatusLines("churn", NativeFile.CHURN),
        CALL,
        RATE,
        CONCURRENCY,
        WINDOW,
        PATIENCE);
  }
}
