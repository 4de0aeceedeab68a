package dev.shakedown.results.chart;

import dev.shakedown.results.text.Formats;
import org.jfree.chart.JFreeChart;

/** A chart that has been laid out but not yet drawn. */
record Chart(String name, String title, JFreeChart chart, int height) {
  static final int WIDTH = 640;
  static final int DEFAULT_HEIGHT = 400;

  /** Puts the mark in the title, so that it stays with the chart wherever that is pasted. */
  Chart markedEmulated() {
    String marked = "Emulated " + title;
    chart.getTitle().setText(Formats.line(marked));
    return new Chart(name, marked, chart, height);
  }
}
