package dev.shakedown.harness.client;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.process.Signal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The ways to stop a client. */
public enum StopMethod {
  /** Asks the client to finish, so that it releases everything in order. */
  EXIT(Signal.FINISH),
  SIGINT(Signal.SIGINT),
  SIGTERM(Signal.SIGTERM),
  SIGKILL(Signal.SIGKILL),
  /** Has the MPS server end the client's work, and only then sends the signal. */
  TERMINATE_CLIENT(Signal.SIGTERM);

  public static final Axis<StopMethod> AXIS =
      Axis.choice(
              "stop",
              "how a client is stopped: exit asks it to finish, terminate-client has MPS end its"
                  + " work first, and the others are signals",
              List.of(values()))
          .byDefault(EXIT, SIGINT, SIGTERM, SIGKILL);

  private final Signal signal;

  StopMethod(Signal signal) {
    this.signal = signal;
  }

  /** Returns whether the point stops its clients without letting them finish. */
  public static boolean killsClients(Params params) {
    return params.canonical().getOrDefault(AXIS.name(), "").matches("sig.*|terminate-client");
  }

  /** Returns whether the client gets a signal with no preparation. */
  public boolean isSignal() {
    return this != EXIT && this != TERMINATE_CLIENT;
  }

  /** Returns why this method cannot be combined with that sharing, or empty if it can. */
  public Optional<String> mismatch(Sharing sharing) {
    return this == TERMINATE_CLIENT && !sharing.isMps()
        ? Optional.of("stop=terminate-client needs sharing=mps or mps-site")
        : Optional.empty();
  }

  public Signal signal() {
    return signal;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
