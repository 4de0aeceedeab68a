package dev.shakedown.results.secret;

import java.io.PrintWriter;
import java.io.Writer;
import java.util.List;
import java.util.function.UnaryOperator;

/** Holds the secrets that this process was given, in its environment and on its command line. */
public final class ProcessSecrets {
  private static final SecretValues INHERITED = SecretValues.inEnvironment(System.getenv());
  private static volatile SecretValues known = INHERITED;

  private ProcessSecrets() {}

  /** Learns the secrets of a new command line, and forgets those of any earlier one. */
  public static synchronized void begin(List<String> arguments) {
    known = INHERITED.withThoseInArguments(arguments);
  }

  /** Adds more secrets, such as those of a suite file or of a resumed run. */
  public static synchronized void learn(UnaryOperator<SecretValues> more) {
    known = more.apply(known);
  }

  public static SecretValues get() {
    return known;
  }

  /** Hides this process's secrets in a text, and any others that can be recognised in it. */
  public static String hideIn(String text) {
    return known.withThoseInTexts(List.of(text)).hide(text);
  }

  /** Returns a writer that hides this process's secrets in each message. */
  public static PrintWriter redactingWriter(PrintWriter messages) {
    Writer filter =
        new Writer() {
          @Override
          public void write(char[] characters, int start, int length) {
            messages.write(known.hide(new String(characters, start, length)));
          }

          @Override
          public void flush() {
            messages.flush();
          }

          @Override
          public void close() {
            messages.close();
          }
        };
    return new PrintWriter(filter, true);
  }
}
