package dev.shakedown.harness.nvidia.mps;

import dev.shakedown.harness.evidence.ProcessInspector;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.monitor.Observations;
import dev.shakedown.harness.monitor.TrialMonitor;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.results.model.Fault;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Adds the state and the logs of the site's MPS daemon to the evidence of a hunt's failed trial. It
 * changes nothing. A daemon that logged nothing during the trial had no part in it, and is left
 * out.
 */
public final class SiteMpsMonitor implements TrialMonitor {
  private final Mps mps;

  public SiteMpsMonitor(Host host, Supervisor supervisor) {
    this.mps = new Mps(host, supervisor, true, Map.of(), Duration.ZERO);
  }

  @Override
  public Map<String, String> inspect(ProcessInspector inspector) {
    return mps.siteHasLogged() ? mps.examine(inspector) : Map.of();
  }

  @Override
  public Optional<Fault> finish(@Nullable Fault failure, Observations observations) {
    if (failure != null && mps.siteHasLogged()) {
      mps.addLogsTo(observations);
    }
    return Optional.empty();
  }
}
