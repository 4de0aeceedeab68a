package dev.shakedown.results.chart;

import dev.shakedown.results.text.Formats;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import javax.imageio.ImageIO;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.batik.svggen.SVGGeneratorContext;
import org.apache.batik.svggen.SVGGraphics2D;
import org.apache.batik.svggen.SVGIDGenerator;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** Draws a chart as SVG and as PNG. */
final class ChartRenderer {
  private static final int PNG_SCALE = 2;

  /** Text is laid out in DejaVu, which is wide, so a fallback font cannot make labels overlap. */
  private static final String FONT_FAMILY = "'DejaVu Sans', Verdana, sans-serif";

  private ChartRenderer() {}

  static byte[] png(Chart chart) throws IOException {
    BufferedImage image =
        new BufferedImage(
            Chart.WIDTH * PNG_SCALE, chart.height() * PNG_SCALE, BufferedImage.TYPE_INT_RGB);
    Graphics2D graphics = image.createGraphics();
    graphics.scale(PNG_SCALE, PNG_SCALE);
    draw(chart, graphics);
    graphics.dispose();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    ImageIO.setUseCache(false);
    ImageIO.write(image, "png", bytes);
    return bytes.toByteArray();
  }

  static String svg(Chart chart) throws IOException, ParserConfigurationException {
    SVGGeneratorContext context =
        SVGGeneratorContext.createDefault(
            DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().newDocument());
    context.setComment(null);
    context.setPrecision(2);
    context.setIDGenerator(
        new SVGIDGenerator() {
          @Override
          public String generateID(String prefix) {
            // Ids must be unique among all the charts on a page.
            return super.generateID(chart.name() + "-" + prefix);
          }
        });
    SVGGraphics2D graphics = new SVGGraphics2D(context, false);
    draw(chart, graphics);

    Element root = graphics.getRoot();
    root.setAttribute("viewBox", "0 0 " + Chart.WIDTH + " " + chart.height());
    root.setAttribute("role", "img");
    root.setAttribute("aria-label", Formats.line(chart.title()));
    root.setAttribute("font-family", FONT_FAMILY);
    tidyElements(root);
    StringWriter text = new StringWriter();
    graphics.stream(root, text, false, false);
    return text.getBuffer().substring(text.getBuffer().indexOf("<svg"));
  }

  /** Makes all text use the root's font, and removes the one id that every chart would repeat. */
  private static void tidyElements(Element root) {
    NodeList elements = root.getElementsByTagName("*");
    int count = elements.getLength();
    for (int i = 0; i < count; i++) {
      Element element = (Element) elements.item(i);
      // Batik does not notice that a loaded font is bold, so its size has to tell.
      if (element.getAttribute("font-size").startsWith(Integer.toString(Typeface.BOLD.getSize()))) {
        element.setAttribute("font-weight", "bold");
      }
      element.removeAttribute("font-family");
      if (element.getAttribute("id").equals("genericDefs")) {
        element.removeAttribute("id");
      }
    }
  }

  private static void draw(Chart chart, Graphics2D graphics) {
    graphics.setRenderingHint(
        RenderingHints.KEY_FRACTIONALMETRICS, RenderingHints.VALUE_FRACTIONALMETRICS_ON);
    graphics.setFont(Typeface.PLAIN);
    chart.chart().draw(graphics, new Rectangle(Chart.WIDTH, chart.height()));
  }
}
