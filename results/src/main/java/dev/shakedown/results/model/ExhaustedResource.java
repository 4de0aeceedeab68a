package dev.shakedown.results.model;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A resource of the host that a trial can run out of. */
public enum ExhaustedResource {
  DESCRIPTORS(
      "too many open files|\\bE[MN]FILE\\b|limit on number of (files|pipes|network connections)"),
  PORTS(
      "address (already )?in use|can(no|')t assign requested address|address not"
          + " available|\\bEADDR(INUSE|NOTAVAIL)\\b|no port available in the range|due to lack of"
          + " ports");

  private final Pattern messagePattern;

  ExhaustedResource(String marks) {
    this.messagePattern = Pattern.compile(marks, Pattern.CASE_INSENSITIVE);
  }

  /** Matches the error messages by which libc, MPI libraries and compute-sanitizer report it. */
  public Pattern messagePattern() {
    return messagePattern;
  }

  public static Optional<ExhaustedResource> named(String word) {
    return Stream.of(values()).filter(resource -> resource.toString().equals(word)).findFirst();
  }

  /** Returns the resource that an error message in the text says has run out. */
  public static Optional<ExhaustedResource> reportedIn(String text) {
    return Stream.of(values())
        .filter(resource -> resource.messagePattern().matcher(text).find())
        .findFirst();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
