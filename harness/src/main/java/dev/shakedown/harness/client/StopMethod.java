package dev.shakedown.harness.client;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.process.Signal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The ways to stop a client. */
public enum StopMethod {
  /** Asks it to finish, so that it tears down in good order. */
  EXIT(Signal.FINISH),
  SIGINT(Signal.SIGINT),
  SIGTERM(Signal.SIGTERM),
  SIGKILL(Signal.SIGKILL),
  /** Has the MPS server end its work, and only then sends the signal. */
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

  /** Whether the point stops its clients without letting them finish. */
  public static boolean cutsOff(Params params) {
    return params.canonical().getOrDefault(AXIS.name(), "").matches("sig.*|terminate-client");
  }

  /** Whether a signal is all that the client gets. */
  public boolean isSignal() {
    return this != EXIT && this != TERMINATE_CLIENT;
  }

  /** Why this means nothing with that sharing; empty if it does. */
  public Optional<String> mismatch(Sharing sharing) {
    return this == TERMINATE_CLIENT && !sharing.isMps()
        ? Optional.of("only MPS has terminate-client")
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
