package dev.shakedown.results.summary;

import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.model.Link;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.model.Subject;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Collects the metrics of each link between hosts, and finds the links and nodes that are slow. */
public final class LinkAnalysis {
  /**
   * A link is slow below this share of the bandwidth at the upper quartile. One slow node does not
   * move that quartile, even among four nodes.
   */
  private static final double MIN_BANDWIDTH_RATIO = 0.5;

  /** The limit on latency is more lenient, because each switch adds latency to a healthy link. */
  private static final double MAX_LATENCY_RATIO = 3;

  private static final int MAX_NAMED = 8;

  private final Map<List<String>, Double> bandwidths = new LinkedHashMap<>();
  private final Map<List<String>, Double> latencies = new HashMap<>();

  /** Takes the value and returns true if it is the bandwidth or the latency of a link. */
  boolean add(MetricKey key, double value) {
    Subject subject = key.subject();
    if (subject == null || subject.kind() != Subject.Kind.LINK) {
      return false;
    }
    if (key.name().equals(Link.BANDWIDTH.name())) {
      bandwidths.merge(subject.ends(), value, Math::max);
      return true;
    }
    if (key.name().equals(Link.LATENCY.name())) {
      latencies.merge(subject.ends(), value, Math::min);
      return true;
    }
    return false;
  }

  List<Link> links() {
    double goodBandwidth = quartile(bandwidths.values(), Comparator.reverseOrder());
    double goodLatency = quartile(latencies.values(), Comparator.naturalOrder());
    List<Link> links = new ArrayList<>();
    bandwidths.forEach(
        (ends, bandwidth) -> {
          double latency = latencies.getOrDefault(ends, 0.0);
          boolean slow =
              bandwidth < MIN_BANDWIDTH_RATIO * goodBandwidth
                  || latency > MAX_LATENCY_RATIO * goodLatency;
          links.add(new Link(ends.get(0), ends.get(1), bandwidth, latency, slow));
        });
    return links;
  }

  public static List<String> hostsOf(List<Link> links) {
    return links.stream().flatMap(link -> Stream.of(link.from(), link.to())).distinct().toList();
  }

  /** Returns the nodes of which most links are slow, each with a sentence that says so. */
  public static Map<String, String> slowNodes(List<Link> links) {
    List<String> hosts = hostsOf(links);
    List<Link> slow = new ArrayList<>(links.stream().filter(Link::slow).toList());
    Map<String, String> sentences = new LinkedHashMap<>();
    ToLongFunction<String> slowLinksOf =
        host -> slow.stream().filter(link -> link.touches(host)).count();
    while (!slow.isEmpty()) {
      String worst = Collections.max(hosts, Comparator.comparingLong(slowLinksOf));
      long count = slowLinksOf.applyAsLong(worst);
      if (count < 2 || 2 * count <= hosts.size() - 1) {
        break;
      }
      sentences.put(
          worst,
          "node "
              + worst
              + " is slow, on "
              + count
              + " of its "
              + Formats.count(hosts.size() - 1, "link"));
      slow.removeIf(link -> link.touches(worst));
    }
    return sentences;
  }

  /** Returns a warning for each slow node, and for the slowest of the other slow links. */
  public static List<Finding> findings(List<Link> links) {
    Map<String, String> nodes = slowNodes(links);
    List<Finding> findings = new ArrayList<>();
    nodes.forEach(
        (host, text) ->
            findings.add(Finding.warning(FindingKind.SLOW_NETWORK, "", text).withNode(host)));
    List<Link> others =
        links.stream()
            .filter(link -> link.slow() && nodes.keySet().stream().noneMatch(link::touches))
            .sorted(Comparator.comparingDouble(Link::bytesPerSecond))
            .toList();
    others.stream().limit(MAX_NAMED).map(LinkAnalysis::slowLinkWarning).forEach(findings::add);
    if (others.size() > MAX_NAMED) {
      String text = "and " + (others.size() - MAX_NAMED) + " more links are slow";
      findings.add(Finding.warning(FindingKind.SLOW_NETWORK, "", text));
    }
    return findings;
  }

  private static Finding slowLinkWarning(Link link) {
    String text =
        "the link between "
            + link.from()
            + " and "
            + link.to()
            + " is slow, at "
            + Formats.value(link.bytesPerSecond(), Metric.BYTES_PER_SECOND)
            + " and "
            + Formats.value(link.oneWayNs(), Formats.NANOS);
    return Finding.warning(FindingKind.SLOW_NETWORK, "", text)
        .withSubject(Subject.link(link.from(), link.to()).toString());
  }

  private static double quartile(Collection<Double> values, Comparator<Double> bestFirst) {
    return values.stream().sorted(bestFirst).skip(values.size() / 4).findFirst().orElse(0.0);
  }
}
