package dev.shakedown.results.accept;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.shakedown.results.digest.PointKey;

/**
 * A column of the matrix.
 *
 * @param metric a gauge's name, or a rate's
 */
public record MatrixColumn(@JsonUnwrapped PointKey pointKey, String metric) {
  String format() {
    return pointKey.format() + " " + metric;
  }
}
