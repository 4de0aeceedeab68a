package dev.shakedown.cli.exit;

import org.jspecify.annotations.Nullable;

/**
 * Keeps a failure of Shakedown's own JVM from being mistaken for a verdict. The launcher preloads
 * {@code jvm/guard.c}, which exits with status 4 unless the JVM ends through {@link #exit}.
 */
public final class JvmGuard {
  /** The path of that library, or null if the JVM was started without the launcher. */
  private static final @Nullable String LIBRARY = System.getProperty("shakedown.guard");

  private static final int NOT_CHOSEN = -1;

  private JvmGuard() {}

  /** Call this before anything is printed, and before the environment is read. */
  public static void start() {
    if (LIBRARY != null) {
      System.load(LIBRARY);
      // The first call of a native method needs memory, which may have run out by the end.
      choose(NOT_CHOSEN);
    }
    Thread.setDefaultUncaughtExceptionHandler(JvmGuard::threadDied);
  }

  /** HotSpot suspends its threads with SIGUSR2, unless the launcher has given it another signal. */
  static boolean hasFreedSigusr2() {
    return LIBRARY != null;
  }

  public static void exit(int status) {
    tellGuard(status);
    System.exit(status);
  }

  /** Returns whether the JVM has run out of a resource, or cannot load a part of Shakedown. */
  public static boolean isFailureOfTheJvm(Throwable problem) {
    return problem instanceof OutOfMemoryError
        || problem instanceof NoClassDefFoundError
        || problem instanceof UnsatisfiedLinkError;
  }

  /** This avoids the operator +, whose first use loads classes that may not fit in memory. */
  public static String explain(Throwable problem) {
    String advice =
        problem instanceof OutOfMemoryError
            ? "check ulimit -u, ulimit -v and the free memory"
            : "check ulimit -n, and that no file of Shakedown is missing";
    return String.join(
        "",
        "Java stopped, which says nothing about the hardware: ",
        problem.toString(),
        "; ",
        advice);
  }

  /** Halts after an Error, since the run could wait for that thread for ever. */
  private static synchronized void threadDied(Thread thread, Throwable problem) {
    try {
      if (isFailureOfTheJvm(problem)) {
        System.err.println("shakedown: ".concat(explain(problem).replace('\n', ' ')));
      } else {
        System.err.print("Exception in thread \"" + thread.getName() + "\" ");
        problem.printStackTrace(System.err);
      }
    } finally {
      if (problem instanceof Error) {
        tellGuard(ExitStatus.INTERNAL_ERROR);
        Runtime.getRuntime().halt(ExitStatus.INTERNAL_ERROR);
      }
    }
  }

  private static void tellGuard(int status) {
    if (LIBRARY != null) {
      choose(status);
    }
  }

  private static native void choose(int status);
}
