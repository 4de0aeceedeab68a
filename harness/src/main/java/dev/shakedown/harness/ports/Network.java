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
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The network that a trial runs in.
 *
 * @param ports the number of ephemeral ports of a private network, or 0 for the host's network
 */
public record Network(int ports, Reuse reuse) {
  public static final Network HOST = new Network(0, Reuse.HOST);

  /** Linux has this many ephemeral ports by default. */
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

  /** The setting of {@code tcp_tw_reuse} in a private network. */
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

  /**
   * Returns the point's ports. It reads no other parameter, since in a hunt those are the user's.
   */
  public static int portsAt(Params params) {
    String range = params.valueOr(RANGE, Point.HOST_NETWORK);
    return range.equals(Point.HOST_NETWORK) ? 0 : Integer.parseInt(range);
  }

  /** Returns why this host allows no private network, or empty if it allows one. */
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

  /** Returns how many ephemeral ports the host's network has, or 0 if that is unknown. */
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
    if (isPrivate()) {
      return whyNoPrivateNetwork(host)
          .map(why -> why + "; add --disruptive to use the host's own ports instead");
    }
    if (reuse != Reuse.HOST) {
      return Optional.of("reuse can be set only in a private network");
    }
    return Optional.empty();
  }

  /** Returns a reproducer that runs the trial in a network like this one. */
  public ShellTrial wrap(ShellTrial trial) {
    if (!isPrivate()) {
      return trial;
    }
    List<String> command = new ArrayList<>(counterProgram().command());
    command.add("--");
    command.addAll(trial.command());
    List<Path> files = new ArrayList<>(trial.files());
    files.add(NativeFile.NETWORK.path());
    return new ShellTrial(command, files);
  }

  /** Returns the launch of the program that creates this network and counts its ports. */
  Launch counterProgram() {
    Launch launch = Launch.withStatusLines("port count", NativeFile.NETWORK).option("ports", ports);
    return reuse == Reuse.HOST ? launch : launch.option("reuse", reuse == Reuse.ON ? 1 : 0);
  }

  private static String canonical(String text) {
    return text.strip().equalsIgnoreCase(Point.HOST_NETWORK)
        ? Point.HOST_NETWORK
        : Long.toString(Numbers.parseInteger(text, 2, MAX_PORTS));
  }
}
