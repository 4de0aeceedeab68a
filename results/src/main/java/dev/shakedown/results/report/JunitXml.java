package dev.shakedown.results.report;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.finding.ReportLine;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.io.StringWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import org.jspecify.annotations.Nullable;

/**
 * One suite of JUnit XML. What is inconclusive is an error, because CI servers show a skip in
 * green.
 *
 * @param lines those that the other reports open with; they are the suite's output
 */
public record JunitXml(
    String name,
    boolean emulated,
    String host,
    String started,
    long elapsedNs,
    Map<String, String> labels,
    List<Case> cases,
    List<ReportLine> lines) {

  /** Its group and name should be the same every night. */
  public record Case(
      String group, String name, long durationNs, @Nullable String problem, List<String> reasons) {
    /** The first of the lines is its message. */
    public static Case of(String group, String name, Verdict verdict, List<ReportLine> lines) {
      return of(group, name, 0, verdict, lines.stream().map(ReportLine::format).toList());
    }

    /** A null verdict is a skip. */
    public static Case of(
        String group,
        String name,
        long durationNs,
        @Nullable Verdict verdict,
        List<String> reasons) {
      String problem =
          verdict == null
              ? "skipped"
              : switch (verdict) {
                case PASS -> null;
                case FAIL -> "failure";
                case INCONCLUSIVE -> "error";
              };
      return new Case(group, name, durationNs, problem, reasons);
    }
  }

  public String xml() {
    try {
      StringWriter text = new StringWriter();
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
      xml.writeStartDocument("UTF-8", "1.0");
      open(xml, 0, "testsuites");
      writeSuite(xml);
      close(xml, 0);
      xml.close();
      return text + "\n";
    } catch (XMLStreamException e) {
      throw new IllegalStateException(e);
    }
  }

  private void writeSuite(XMLStreamWriter xml) throws XMLStreamException {
    open(
        xml,
        1,
        "testsuite",
        "name",
        emulated ? name + " (emulated)" : name,
        "hostname",
        host,
        "timestamp",
        started,
        "time",
        seconds(elapsedNs),
        "tests",
        Integer.toString(cases.size()),
        "failures",
        count(cases, "failure"),
        "errors",
        count(cases, "error"),
        "skipped",
        count(cases, "skipped"));
    if (!labels.isEmpty()) {
      open(xml, 2, "properties");
      for (Map.Entry<String, String> label : labels.entrySet()) {
        open(xml, 3, "property", "name", label.getKey(), "value", label.getValue());
        xml.writeEndElement();
      }
      close(xml, 2);
    }
    for (Case each : cases) {
      open(
          xml,
          2,
          "testcase",
          "classname",
          each.group(),
          "name",
          each.name(),
          "time",
          seconds(each.durationNs()));
      if (each.problem() != null) {
        open(xml, 3, each.problem(), "message", each.reasons().get(0));
        xml.writeCharacters(each.reasons().stream().map(Formats::line).collect(joining("\n")));
        xml.writeEndElement();
      }
      xml.writeEndElement();
    }
    if (!lines.isEmpty()) {
      open(xml, 2, "system-out");
      xml.writeCharacters(Formats.lines(lines.stream().map(ReportLine::format).toList()));
      xml.writeEndElement();
    }
    close(xml, 1);
  }

  private static void open(XMLStreamWriter xml, int depth, String element, String... attributes)
      throws XMLStreamException {
    xml.writeCharacters("\n" + "  ".repeat(depth));
    xml.writeStartElement(element);
    for (int i = 0; i < attributes.length; i += 2) {
      xml.writeAttribute(attributes[i], Formats.line(attributes[i + 1]));
    }
  }

  private static void close(XMLStreamWriter xml, int depth) throws XMLStreamException {
    xml.writeCharacters("\n" + "  ".repeat(depth));
    xml.writeEndElement();
  }

  private static String count(List<Case> cases, String problem) {
    return Long.toString(cases.stream().filter(each -> problem.equals(each.problem())).count());
  }

  private static String seconds(long nanos) {
    return String.format(Locale.ROOT, "%.3f", nanos / 1e9);
  }
}
