package dev.shakedown.harness.ports;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.host.ToolUnavailableException;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.ProcFiles;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.text.Numbers;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The network that a trial runs in.
 *
 * @param ports how many ephemeral ones a private network has; 0 for the host's own
 */
public record Network(int ports, Reuse reuse) {
  public static final Network HOST = new Network(0, Reuse.HOST);

  /** As many as Linux has by default. */
  public static final int DEFAULT_PORTS = 28_232;

  private static final int MAX_PORTS = 65_536 - 1024;

  public static final Axis<String> RANGE =
      Axis.text(
              Point.PORT_RANGE,
              "run in a private network that has this many ephemeral ports",
              "2 to " + MAX_PORTS + ", or host for the host's own network",
              Network::canonical)
          .byDefault(Point.HOST_NETWORK);

  public static final Axis<Reuse> REUSE =
      Axis.choice(
              "reuse",
              "whether connect may reuse a port in TIME_WAIT (tcp_tw_reuse); host keeps the host's"
                  + " setting, and off behaves as between two hosts",
              List.of(Reuse.values()))
          .byDefault(Reuse.HOST);

  /** A private network's {@code tcp_tw_reuse}. */
  public enum Reuse {
    HOST,
    OFF,
    ON;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static Network of(Params params) {
    return new Network(portsAt(params), params.valueOr(REUSE, Reuse.HOST));
  }

  /** It reads no other axis, since a hunt's are its user's own. */
  public static int portsAt(Params params) {
    String range = params.valueOr(RANGE, Point.HOST_NETWORK);
    return range.equals(Point.HOST_NETWORK) ? 0 : Integer.parseInt(range);
  }

  /** Why this host gives no private network; empty if it does. */
  public static Optional<String> whyNoPrivateNetwork(Host host) {
    Launch attempt =
        Launch.of("network", new Network(DEFAULT_PORTS, Reuse.HOST).counterProgram().command());
    try {
      host.tools().require(attempt, "this host allows no private network");
      return Optional.empty();
    } catch (ToolUnavailableException e) {
      return Optional.of(e.reason());
    }
  }

  /** How many ephemeral ports the host's own has; 0 if it does not say. */
  public static int hostPortCount() {
    return ProcFiles.text("/proc/sys/net/ipv4/ip_local_port_range")
        .map(text -> text.split("\\s+", -1))
        .map(ends -> Integer.parseInt(ends[1]) - Integer.parseInt(ends[0]) + 1)
        .orElse(0);
  }

  public boolean isPrivate() {
    return ports > 0;
  }

  public Optional<String> skipReason(Host host) {
    return isPrivate()
        ? whyNoPrivateNetwork(host)
            .map(why -> why + "; with --disruptive it runs on the host's own ports instead")
        : Optional.of("reuse can be set only in a private network")
            .filter(why -> reuse != Reuse.HOST);
  }

  /** The same trial, in a network like this one. */
  public ShellTrial around(ShellTrial trial) {
    return !isPrivate()
        ? trial
        : new ShellTrial(
            Stream.of(counterProgram().command(), List.of("--"), trial.command())
                .flatMap(List::stream)
                .toList(),
            Stream.concat(trial.files().stream(), Stream.of(NativeFile.NETWORK.path())).toList());
  }

  Launch counterProgram() {
    Launch launch = Launch.withStatusLines("port count", NativeFile.NETWORK).option("ports", ports);
    return reuse == Reuse.HOST ? launch : launch.option("reuse", reuse == Reuse.ON ? 1 : 0);
  }

  private static String canonical(String text) {
    return text.strip().equalsIgnoreCase(Point.HOST_NETWORK)
        ? Point.HOST_NETWORK
        : Long.toString(Numbers.whole(text, 2, MAX_PORTS));
  }
}
