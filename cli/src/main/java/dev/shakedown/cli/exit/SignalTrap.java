package dev.shakedown.cli.exit;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Clock;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;

/**
 * Turns Ctrl-C, a hang-up and the signals that schedulers send into an orderly stop. A second
 * Ctrl-C ends the JVM at once.
 */
public final class SignalTrap {
  private static final Map<String, Integer> SIGNAL_NUMBERS =
      Map.of("HUP", 1, "INT", 2, "USR1", 10, "USR2", 12, "TERM", 15, "XCPU", 24);

  /** A wrapper such as timeout(1) forwards a signal, which then arrives twice within this time. */
  private static final long DUPLICATE_WINDOW_NS = TimeUnit.MILLISECONDS.toNanos(500);

  private final Clock clock;
  private final Cancellation cancellation;
  private int firstSignal;
  private long firstSignalAtNs;

  private SignalTrap(Clock clock) {
    this.clock = clock;
    this.cancellation = new Cancellation(clock);
  }

  /**
   * A shutdown hook cannot tell which signal came, so this uses {@code sun.misc.Signal}. It does so
   * by reflection, since javac's warning about that class cannot be suppressed.
   */
  public static SignalTrap install(Clock clock) {
    SignalTrap signals = new SignalTrap(clock);
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle receive =
          MethodHandles.lookup()
              .bind(signals, "receive", MethodType.methodType(void.class, int.class));
      for (Map.Entry<String, Integer> trapped : SIGNAL_NUMBERS.entrySet()) {
        if (trapped.getKey().equals("USR2") && !JvmGuard.hasFreedSigusr2()) {
          continue;
        }
        MethodHandle handle =
            MethodHandles.dropArguments(
                MethodHandles.insertArguments(receive, 0, trapped.getValue()), 0, signal);
        signal
            .getMethod("handle", signal, handler)
            .invoke(
                null,
                signal.getConstructor(String.class).newInstance(trapped.getKey()),
                MethodHandleProxies.asInterfaceInstance(handler, handle));
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot trap signals", e);
    }
    return signals;
  }

  public Cancellation cancellation() {
    return cancellation;
  }

  /** Returns the exit status for the first signal, or empty if none has come. */
  public synchronized OptionalInt exitStatus() {
    return firstSignal == 0 ? OptionalInt.empty() : OptionalInt.of(128 + firstSignal);
  }

  synchronized void receive(int number) {
    if (firstSignal == 0) {
      firstSignal = number;
      firstSignalAtNs = clock.nanoTime();
      cancellation.request();
    } else if (number == requireNonNull(SIGNAL_NUMBERS.get("INT"))
        && clock.nanoTime() - firstSignalAtNs > DUPLICATE_WINDOW_NS) {
      // The finished trials are on disk, and the warden stops the others.
      Runtime.getRuntime().halt(128 + number);
    }
  }
}
