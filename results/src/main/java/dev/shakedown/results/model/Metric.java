package dev.shakedown.results.model;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.shakedown.results.text.Units;
import java.util.Locale;

/**
 * A quantity of which each trial gives one value, or one for each {@link Subject}.
 *
 * @param title what tables and charts call it
 * @param charted false for one that only restates another, such as GFLOP/s beside interactions
 */
public record Metric(String name, String title, String unit, Better better, boolean charted) {
  public static final String PER_SECOND = Units.PER_SECOND;
  public static final String BYTES_PER_SECOND = Units.BYTES_PER_SECOND;
  public static final String GFLOPS = Units.GFLOPS;

  /** A number of things. */
  public static final String COUNT = Units.COUNT;

  /** A part of a whole, from 0 to 1, shown as a percentage. */
  public static final String SHARE = Units.SHARE;

  /** A pure number from 0 to 1. */
  public static final String INDEX = Units.INDEX;

  /** The unit of an imported column, which is not known. */
  public static final String PLAIN = Units.PLAIN;

  /** The error that another tool gave for an imported trial's value, as a share of that value. */
  public static final Metric REPORTED_ERROR =
      new Metric("reported_error", "reported error", SHARE, Better.LOWER, false);

  /** Which direction is the good one. */
  public enum Better {
    HIGHER,
    LOWER;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static Metric higher(String name, String title, String unit) {
    return new Metric(name, title, unit, Better.HIGHER, true);
  }

  public static Metric lower(String name, String title, String unit) {
    return new Metric(name, title, unit, Better.LOWER, true);
  }

  public Metric uncharted() {
    return new Metric(name, title, unit, better, false);
  }

  /** Returns the largest value that can occur. The smallest is 0. */
  public double ceiling() {
    return Units.isFraction(unit) ? 1 : Double.POSITIVE_INFINITY;
  }
}
