package dev.shakedown.results.chart;

import dev.shakedown.results.text.Formats;
import java.awt.FontMetrics;
import java.awt.Graphics2D;
import java.awt.geom.Rectangle2D;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jfree.chart.axis.AxisState;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.axis.NumberTick;
import org.jfree.chart.ui.RectangleEdge;
import org.jfree.chart.ui.TextAnchor;

/** Draws the ticks of a {@link Scale}, leaving out any label that would touch its neighbour. */
final class TickedAxis extends NumberAxis {
  private final transient Scale scale;

  TickedAxis(Scale scale) {
    super(scale.title().isEmpty() ? null : Formats.line(scale.title()));
    this.scale = scale;
    setRange(scale.from(), scale.to());
    setLabelFont(Typeface.PLAIN);
    setLabelPaint(Theme.MUTED);
    setTickLabelFont(Typeface.PLAIN);
    setTickLabelPaint(Theme.TEXT);
    setAxisLineVisible(false);
    setTickMarksVisible(false);
  }

  @Override
  public List<NumberTick> refreshTicks(
      Graphics2D graphics, AxisState state, Rectangle2D area, RectangleEdge edge) {
    boolean horizontal = RectangleEdge.isTopOrBottom(edge);
    FontMetrics font = graphics.getFontMetrics(Typeface.PLAIN);
    List<NumberTick> ticks = new ArrayList<>();
    double freeFrom = Double.NEGATIVE_INFINITY;
    for (Map.Entry<Double, String> tick : scale.ticks().entrySet()) {
      String label = Formats.line(tick.getValue());
      double middle = valueToJava2D(tick.getKey(), area, edge) * (horizontal ? 1 : -1);
      double halfSize = horizontal ? font.stringWidth(label) / 2.0 + 3 : font.getHeight() / 2.0;
      boolean fits = middle - halfSize >= freeFrom;
      if (fits) {
        freeFrom = middle + halfSize;
      }
      TextAnchor anchor = horizontal ? TextAnchor.TOP_CENTER : TextAnchor.CENTER_RIGHT;
      ticks.add(new NumberTick(tick.getKey(), fits ? label : "", anchor, anchor, 0));
    }
    return ticks;
  }
}
