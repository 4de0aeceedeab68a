package dev.shakedown.results.text;

/** The units that Shakedown knows how to print and to parse. Run folders store these spellings. */
public final class Units {
  public static final String PER_SECOND = "1/s";
  public static final String BYTES_PER_SECOND = "B/s";
  public static final String GFLOPS = "GFLOP/s";
  public static final String COUNT = "count";
  public static final String SHARE = "share";
  public static final String INDEX = "index";
  public static final String PLAIN = "";

  private Units() {}

  /** Returns whether every value in this unit lies between 0 and 1. */
  public static boolean isFraction(String unit) {
    return unit.equals(SHARE) || unit.equals(INDEX);
  }
}
