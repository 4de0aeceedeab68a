package dev.shakedown.cli.exit;

import org.jspecify.annotations.Nullable;

/**
 * Keeps a failure of Shakedown's own JVM from reading as a verdict. The launcher preloads {@code
 * jvm/guard.c}, which gives status 4 to every end that has not come through {@link #exit}.
 */
public final class JvmGuard {
  /** Null if the JVM was started without the launcher. */
  private static final @Nullable String LIBRARY = System.getProperty("shakedown.guard");

  private static final int NOT_CHOSEN = -1;

  private JvmGuard() {}

  /** Must come before anything is printed, and before the environment is read. */
  public static void start() {
    if (LIBRARY != null) {
      System.load(LIBRARY);
      choose(NOT_CHOSEN); // the first call takes memory, which may be gone by the end
    }
    Thread.setDefaultUncaughtExceptionHandler(JvmGuard::threadDied);
  }

  /** HotSpot suspends its threads with SIGUSR2, unless the launcher has given it another signal. */
  public static boolean hasFreedSigusr2() {
    return LIBRARY != null;
  }

  public static void exit(int status) {
    announce(status);
    System.exit(status);
  }

  /** Whether the JVM has run out of something, or cannot load a part of Shakedown. */
  public static boolean isFailureOfTheJvm(Throwable problem) {
    return problem instanceof OutOfMemoryError
        || problem instanceof NoClassDefFoundError
        || problem instanceof UnsatisfiedLinkError;
  }

  /** This avoids the operator +, whose first use loads classes for which there may be no room. */
  public static String explain(Throwable problem) {
    String advice =
        problem instanceof OutOfMemoryError
            ? "check ulimit -u, ulimit -v and the memory that is free"
            : "check ulimit -n, and that no file of Shakedown is missing";
    return String.join(
        "",
        "Java stopped, which says nothing about the hardware: ",
        problem.toString(),
        "; ",
        advice);
  }

  /** After an Error, the run might wait for that thread for ever. Its record is on disk. */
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
        announce(ExitStatus.OWN_FAULT);
        Runtime.getRuntime().halt(ExitStatus.OWN_FAULT);
      }
    }
  }

  private static void announce(int status) {
    if (LIBRARY != null) {
      choose(status);
    }
  }

  private static native void choose(int status);
}
