package dev.shakedown.results.chart;

import dev.shakedown.results.text.Formats;
import org.jfree.chart.JFreeChart;

/** A chart that has been laid out but not yet drawn. */
record Chart(String name, String title, JFreeChart chart, int height) {
  static final int WIDTH = 640;
  static final int DEFAULT_HEIGHT = 400;

  /** In the title, so that the mark goes wherever the picture is pasted. */
  Chart markedEmulated() {
    String marked = "Emulated " + title;
    chart.getTitle().setText(Formats.line(marked));
    return new Chart(name, marked, chart, height);
  }
}
