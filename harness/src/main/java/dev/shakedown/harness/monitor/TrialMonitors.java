package dev.shakedown.harness.monitor;

import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.model.Fault;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/**
 * The monitors of one trial. They nest as the resources of a {@code try} statement do: the first
 * that is added is the first to start and the last to finish.
 */
public final class TrialMonitors implements AutoCloseable {
  private final Deque<TrialMonitor> monitors = new ArrayDeque<>();

  public void add(TrialMonitor monitor) {
    monitors.addLast(monitor);
  }

  public <T extends TrialMonitor> Optional<T> find(Class<T> type) {
    return monitors.stream().filter(type::isInstance).map(type::cast).findFirst();
  }

  public void start() {
    monitors.forEach(TrialMonitor::start);
  }

  public Launch configure(Launch launch) {
    Launch configured = launch;
    for (TrialMonitor monitor : monitors) {
      configured = monitor.configure(configured);
    }
    return configured;
  }

  /** Returns the first fault that a monitor reports. */
  public Optional<Fault> poll() {
    for (TrialMonitor monitor : monitors) {
      Optional<Fault> fault = monitor.poll();
      if (fault.isPresent()) {
        return fault;
      }
    }
    return Optional.empty();
  }

  /** Returns the monitors in the order in which they finish. */
  public Iterable<TrialMonitor> lastFirst() {
    return monitors::descendingIterator;
  }

  /** Closes every monitor, even if one of them throws. */
  @Override
  public void close() {
    TrialMonitor last = monitors.pollLast();
    if (last == null) {
      return;
    }
    try {
      last.close();
    } finally {
      close();
    }
  }
}
