package dev.shakedown.bench.jmh;

import org.openjdk.jmh.infra.Control;

/** Tells a benchmark which of its calls to count. */
final class JmhControl {
  private JmhControl() {}

  /**
   * JMH makes untimed calls before and after the timed ones, to keep its threads in step, and
   * divides a counter by the timed span alone. Counting every call would overstate the rate.
   */
  static boolean isTimed(Control control) {
    return control.startMeasurement && !control.stopMeasurement;
  }
}
