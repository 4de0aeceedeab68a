package dev.shakedown.results.document;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import org.jspecify.annotations.Nullable;

/** Writes a report as one suite of JUnit XML. The banners and findings are the suite's output. */
public final class JunitWriter {
  private final XMLStreamWriter xml;

  private JunitWriter(XMLStreamWriter xml) {
    this.xml = xml;
  }

  public static String write(ReportDocument document) {
    try {
      StringWriter text = new StringWriter();
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
      new JunitWriter(xml).writeDocument(document);
      xml.close();
      return text + "\n";
    } catch (XMLStreamException e) {
      throw new IllegalStateException(e);
    }
  }

  private void writeDocument(ReportDocument document) throws XMLStreamException {
    TestSuite suite = document.tests();
    xml.writeStartDocument("UTF-8", "1.0");
    open(0, "testsuites");
    open(1, "testsuite");
    attribute("name", suite.name());
    attribute("hostname", suite.host());
    attribute("timestamp", suite.started());
    attribute("time", seconds(suite.elapsedNs()));
    attribute("tests", Integer.toString(suite.cases().size()));
    attribute("failures", count(suite, Verdict.FAIL));
    attribute("errors", count(suite, Verdict.INCONCLUSIVE));
    attribute("skipped", count(suite, null));
    writeProperties(suite.properties());
    for (TestCase testCase : suite.cases()) {
      writeCase(testCase);
    }
    writeOutput(document);
    close(1);
    close(0);
  }

  private void writeProperties(Map<String, String> properties) throws XMLStreamException {
    if (properties.isEmpty()) {
      return;
    }
    open(2, "properties");
    for (Map.Entry<String, String> property : properties.entrySet()) {
      open(3, "property");
      attribute("name", property.getKey());
      attribute("value", property.getValue());
      xml.writeEndElement();
    }
    close(2);
  }

  private void writeCase(TestCase testCase) throws XMLStreamException {
    open(2, "testcase");
    attribute("classname", testCase.group());
    attribute("name", testCase.name());
    attribute("time", seconds(testCase.durationNs()));
    if (testCase.verdict() != Verdict.PASS) {
      open(3, elementOf(testCase.verdict()));
      attribute("message", testCase.reasons().get(0));
      xml.writeCharacters(testCase.reasons().stream().map(Formats::line).collect(joining("\n")));
      xml.writeEndElement();
    }
    xml.writeEndElement();
  }

  private void writeOutput(ReportDocument document) throws XMLStreamException {
    List<String> lines = new ArrayList<>();
    document.banners().forEach(banner -> lines.add(banner.sentences()));
    document.findings().forEach(line -> lines.add(line.format()));
    if (!lines.isEmpty()) {
      open(2, "system-out");
      xml.writeCharacters(Formats.lines(lines));
      xml.writeEndElement();
    }
  }

  /** An inconclusive case is an error and not a skip, because CI servers show a skip in green. */
  private static String elementOf(@Nullable Verdict verdict) {
    if (verdict == null) {
      return "skipped";
    }
    return verdict == Verdict.FAIL ? "failure" : "error";
  }

  private void open(int depth, String element) throws XMLStreamException {
    startLine(depth);
    xml.writeStartElement(element);
  }

  private void attribute(String name, String value) throws XMLStreamException {
    xml.writeAttribute(name, Formats.line(value));
  }

  private void close(int depth) throws XMLStreamException {
    startLine(depth);
    xml.writeEndElement();
  }

  private void startLine(int depth) throws XMLStreamException {
    xml.writeCharacters("\n" + "  ".repeat(depth));
  }

  private static String count(TestSuite suite, @Nullable Verdict verdict) {
    return Long.toString(suite.cases().stream().filter(each -> each.verdict() == verdict).count());
  }

  private static String seconds(long nanos) {
    return String.format(Locale.ROOT, "%.3f", nanos / 1e9);
  }
}
