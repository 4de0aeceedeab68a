package dev.shakedown.results.model;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a trial that is {@link Outcome#EXHAUSTED} ran out of, going by its own words. */
public enum ExhaustedResource {
  DESCRIPTORS(
      "too many open files|\\bE[MN]FILE\\b|limit on number of (files|pipes|network connections)"),
  PORTS(
      "address (already )?in use|can(no|')t assign requested address|address not"
          + " available|\\bEADDR(INUSE|NOTAVAIL)\\b|no port available in the range|due to lack of"
          + " ports");

  private final Pattern marks;

  ExhaustedResource(String marks) {
    this.marks = Pattern.compile(marks, Pattern.CASE_INSENSITIVE);
  }

  /** The words of the C libraries, the MPI libraries and compute-sanitizer. */
  public Pattern marks() {
    return marks;
  }

  /** How the signature of such a trial begins. */
  public String lead() {
    return "ran out of " + name().toLowerCase(Locale.ROOT);
  }

  /** What a signature has next, if the trial went on to do worse than fail. */
  public static String then(Outcome outcome) {
    return ", then " + outcome + ": ";
  }

  /** Whether a trial ended so, even if its outcome is {@code exhausted} since that came first. */
  public static boolean endedAs(Outcome wanted, Outcome outcome, String signature) {
    return outcome == wanted || (outcome == Outcome.EXHAUSTED && signature.contains(then(wanted)));
  }

  public static Optional<ExhaustedResource> markedIn(String text) {
    return Stream.of(values())
        .filter(resource -> resource.marks().matcher(text).find())
        .findFirst();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
