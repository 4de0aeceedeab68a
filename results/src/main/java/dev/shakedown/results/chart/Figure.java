package dev.shakedown.results.chart;

import org.jfree.chart.JFreeChart;

/** A chart that has been laid out but not yet drawn. */
record Figure(String name, String title, JFreeChart chart, int height) {
  static final int WIDTH = 640;
  static final int USUAL_HEIGHT = 400;
}
