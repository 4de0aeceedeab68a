package dev.shakedown.harness.hunt;

import dev.shakedown.harness.ports.Network;
import dev.shakedown.harness.ports.PortCounter;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.Point;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * The networks of a hunt: one for each port range, and all for as long as it lasts, so that
 * TIME_WAIT builds up.
 */
final class HuntNetworks implements AutoCloseable {
  private final Map<Network, PortCounter> accounts = new HashMap<>();
  private final HuntSpec hunt;
  private final Supervisor supervisor;

  HuntNetworks(HuntSpec hunt, Supervisor supervisor) {
    this.hunt = hunt;
    this.supervisor = supervisor;
  }

  PortCounter at(Point point) throws IOException {
    Network network = new Network(hunt.portRangeAt(point).orElse(0), Network.Reuse.HOST);
    PortCounter account = accounts.get(network);
    if (account == null) {
      account = new PortCounter(network, PortCounter.Span.FOR_A_HUNT, supervisor);
      accounts.put(network, account);
    }
    return account;
  }

  @Override
  public void close() {
    accounts.values().forEach(PortCounter::close);
  }
}
