package dev.shakedown.harness.host;

import dev.shakedown.harness.process.Clock;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.SystemClock;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The machine that a command runs on: its clock, its environment, its tools, and whatever has been
 * found out about it. A command makes one and passes it on, so that its plan, its inventory and its
 * trials agree. Nothing is probed until it is needed.
 */
public final class Host {
  private final Clock clock;
  private final Map<String, String> environment;
  private final @Nullable Duration probeStall;
  private final Tools tools = new Tools(this);
  private final Map<Class<?>, Object> facts = new HashMap<>();

  /**
   * Makes a host of which nothing is known yet.
   *
   * @param environment the variables that Shakedown reads; processes inherit those of the JVM
   * @param probeStall how long one call into a driver may take, or null for the default
   */
  public Host(Clock clock, Map<String, String> environment, @Nullable Duration probeStall) {
    this.clock = clock;
    this.environment = Map.copyOf(environment);
    this.probeStall = probeStall;
  }

  /** Makes a host with the system's clock and this process's environment. */
  public static Host local() {
    return local(null);
  }

  public static Host local(@Nullable Duration probeStall) {
    return new Host(new SystemClock(), System.getenv(), probeStall);
  }

  public Clock clock() {
    return clock;
  }

  public Map<String, String> environment() {
    return environment;
  }

  /** Returns the value of an environment variable, or the fallback if it is not set. */
  public String variable(String name, String fallback) {
    return environment.getOrDefault(name, fallback);
  }

  public String homeFolder() {
    return variable("HOME", System.getProperty("user.home"));
  }

  /** Returns how long one call into a driver may take, or empty if the default applies. */
  public Optional<Duration> probeStall() {
    return Optional.ofNullable(probeStall);
  }

  public Tools tools() {
    return tools;
  }

  /**
   * Returns the one object of this class that describes the host, such as the list of its GPUs. The
   * finder is called only the first time.
   */
  public synchronized <T> T fact(Class<T> type, Function<Host, T> finder) {
    // computeIfAbsent would fail when the finder asks for another fact.
    Object fact = facts.get(type);
    if (fact == null) {
      fact = finder.apply(this);
      facts.put(type, fact);
    }
    return type.cast(fact);
  }

  /**
   * Opens a new supervisor, which the caller closes. Each probe has its own, and so leaves nothing.
   */
  public Supervisor openSupervisor() throws IOException {
    return Supervisor.open(clock);
  }
}
