package dev.shakedown.cli;

import java.util.List;

/** Builds the Markdown of a generated reference page. */
final class ReferencePage {
  private final StringBuilder text = new StringBuilder();

  ReferencePage(String title) {
    text.append("# ").append(title).append('\n');
    paragraph("<!-- Generated from the code. Do not edit; run scripts/update-reference. -->");
  }

  void heading(String title) {
    paragraph("## " + title);
  }

  void paragraph(String markdown) {
    text.append('\n').append(markdown).append('\n');
  }

  void codeBlock(String language, List<String> lines) {
    paragraph("```" + language + "\n" + String.join("\n", lines) + "\n```");
  }

  /** Starts a table, to which {@link #row} adds. */
  void table(String... headings) {
    text.append('\n');
    row(headings);
    text.append("| --- ".repeat(headings.length)).append("|\n");
  }

  void row(String... cells) {
    for (String cell : cells) {
      text.append("| ").append(cell.replace("|", "\\|")).append(' ');
    }
    text.append("|\n");
  }

  String text() {
    return text.toString();
  }

  static String code(String text) {
    return "`" + text + "`";
  }

  /** Links to a heading of the same page. */
  static String link(String heading) {
    return "[" + code(heading) + "](#" + heading.replace(".", "") + ")";
  }

  /** Keeps plain text from being read as Markdown. */
  static String escape(String text) {
    return text.replaceAll("[\\\\*`<\\[]", "\\\\$0");
  }
}
