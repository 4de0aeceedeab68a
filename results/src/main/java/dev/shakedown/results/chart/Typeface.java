package dev.shakedown.results.chart;

import static java.util.Objects.requireNonNull;

import java.awt.Font;
import java.awt.FontFormatException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The bundled font, set up so that charts draw the same on a node that has no fonts at all. */
final class Typeface {
  private static final String FONTS = "/net/sf/jasperreports/fonts/dejavu/";
  private static final String CONFIGURATION = "sun.awt.fontconfig";

  static final Font PLAIN = load("DejaVuSans.ttf").deriveFont(12f);
  static final Font BOLD = load("DejaVuSans-Bold.ttf").deriveFont(14f);

  private Typeface() {}

  private static Font load(String file) {
    try (InputStream font =
        requireNonNull(Typeface.class.getResourceAsStream(FONTS + file), file)) {
      if (System.getProperty(CONFIGURATION) == null) {
        // Without a file of its own, AWT asks fontconfig, and fails if that finds no font.
        Path configuration = Files.createTempFile("shakedown-fonts", ".properties");
        configuration.toFile().deleteOnExit();
        Files.writeString(configuration, "version=1\nsequence.allfonts=default\n");
        System.setProperty(CONFIGURATION, configuration.toString());
        System.setProperty("java.awt.headless", "true");
      }
      return Font.createFont(Font.TRUETYPE_FONT, font);
    } catch (IOException | FontFormatException e) {
      throw new IllegalStateException("cannot load the font: " + e.getMessage(), e);
    }
  }
}
