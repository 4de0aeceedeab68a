package dev.shakedown.cli.exit;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.process.Cancellation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;

/**
 * Turns Ctrl-C, a hang-up and the signals that schedulers send into an orderly end. A second Ctrl-C
 * ends the JVM at once.
 */
public final class SignalTrap {
  private static final Map<String, Integer> TRAPPED =
      Map.of("HUP", 1, "INT", 2, "USR1", 10, "USR2", 12, "TERM", 15, "XCPU", 24);

  /** A wrapper such as timeout(1) passes on a signal that its process group also gets. */
  private static final long ECHO = TimeUnit.MILLISECONDS.toNanos(500);

  private final Cancellation cancellation = new Cancellation();
  private int first;
  private long firstAt;

  private SignalTrap() {}

  /**
   * A shutdown hook could not tell which signal came, so this uses {@code sun.misc.Signal}; by
   * reflection, since javac's warning about it cannot be suppressed.
   */
  public static SignalTrap trap() {
    SignalTrap signals = new SignalTrap();
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle receive =
          MethodHandles.lookup()
              .bind(signals, "receive", MethodType.methodType(void.class, int.class));
      for (Map.Entry<String, Integer> trapped : TRAPPED.entrySet()) {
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

  public Cancellation interruption() {
    return cancellation;
  }

  public synchronized OptionalInt exitStatus() {
    return first == 0 ? OptionalInt.empty() : OptionalInt.of(128 + first);
  }

  public synchronized void receive(int number) {
    if (first == 0) {
      first = number;
      firstAt = System.nanoTime();
      cancellation.request();
    } else if (number == requireNonNull(TRAPPED.get("INT")) && System.nanoTime() - firstAt > ECHO) {
      Runtime.getRuntime().halt(128 + number); // the record is on disk, and the warden cleans up
    }
  }
}
