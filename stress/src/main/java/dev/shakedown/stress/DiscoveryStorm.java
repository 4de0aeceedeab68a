package dev.shakedown.stress;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.client.WorkEstimates;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.host.ResourceLimits;
import dev.shakedown.harness.nvidia.DriverLibrary;
import dev.shakedown.harness.nvidia.DriverProbeResult;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Outcome;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Has many processes discover the GPUs at once, as they do when a scheduler fills a node. One whose
 * discovery crashes or comes up short reports a node without GPUs.
 */
@AutoService(Scenario.class)
public final class DiscoveryStorm implements Scenario {
  private static final Axis<Integer> CONCURRENCY =
      Axis.count("concurrency", "probes of each library at once", 1, 256).byDefault(4, 16);
  private static final Latency PROBE = new Latency("probe", "one probe");

  /** The facts that cannot rightly change from one moment to the next. */
  private static final Set<String> IDENTITY =
      Set.of("uuid", "name", "pci", "capability", "multiprocessors", "memory_bytes", "vbios");

  @Override
  public Spec spec() {
    return Spec.named(
            "discovery.storm",
            "Runs many CUDA and NVML probes at once, and checks that they agree.")
        .requirements("a GPU")
        .axes(CONCURRENCY)
        .needs(params -> GpuInventory.of(params.host()).whyNoGpu())
        .needs(params -> ResourceLimits.lackOfRoomFor(2 * params.value(CONCURRENCY)))
        .latencies(PROBE)
        .countsHangs()
        .trials(10)
        .deadlines(DiscoveryStorm::deadlines);
  }

  @Override
  public void run(Trial trial) {
    Map<Child, DriverLibrary> probes = new LinkedHashMap<>();
    for (int i = 0; i < trial.value(CONCURRENCY); i++) {
      Stream.of(DriverLibrary.values())
          .forEach(library -> probes.put(trial.start(library.probe()), library));
    }
    probes.forEach(
        (probe, library) -> {
          check(trial.host(), library, DriverProbeResult.of(probe.awaitSuccess().values()));
          trial.record(PROBE, Duration.ofNanos(probe.awaitExit().at() - probe.startedAt()));
        });
  }

  /** The probes must all succeed, and give the same identities, so that uniq leaves one of each. */
  @Override
  public Optional<ShellTrial> inShell(Params params) {
    String probes =
        Stream.of(DriverLibrary.values())
            .map(library -> ShellTrial.line(library.probe()))
            .collect(joining(" && "));
    String answer =
        "{ %s; } | awk '/[ _]error / { print >\"/dev/stderr\"; bad = 1 } / absent |\\/(%s) / { print } END { exit bad }' | cksum"
            .formatted(probes, IDENTITY.stream().sorted().collect(joining("|")));
    return Optional.of(
        ShellTrial.of(
            "set -o pipefail; "
                + ShellTrial.together(params.value(CONCURRENCY), answer)
                + " | uniq | awk 'END { exit NR > 1 }'",
            NativeFile.PROBE));
  }

  /** Each is held to the lone probe that was made before the run, and so to every other. */
  private static void check(Host host, DriverLibrary library, DriverProbeResult found) {
    DriverProbeResult alone = requireNonNull(GpuInventory.of(host).probeResults().get(library));
    if (found.state() != DriverProbeResult.State.OK
        && !(found.state() == DriverProbeResult.State.ABSENT && alone.state() == found.state())) {
      throw new TrialEnded(Outcome.FAILED, library + " probe: " + found.detail());
    }
    if (alone.state().isBroken()) {
      throw new TrialEnded(
          Outcome.FAILED, library + " answered now, but not before the run: " + alone.detail());
    }
    Set<String> expected = identities(alone);
    Set<String> seen = identities(found);
    Stream.concat(
            expected.stream().filter(fact -> !seen.contains(fact)).map(fact -> "missed " + fact),
            seen.stream().filter(fact -> !expected.contains(fact)).map(fact -> "alone saw " + fact))
        .findFirst()
        .ifPresent(
            difference -> {
              String signature = library + " probes disagree";
              throw new TrialEnded(
                  new Fault(Outcome.WRONG, signature, signature + ": one " + difference));
            });
  }

  private static Set<String> identities(DriverProbeResult report) {
    Set<String> facts = new LinkedHashSet<>();
    report
        .devices()
        .forEach(
            (device, known) ->
                known.forEach(
                    (name, value) -> {
                      if (IDENTITY.contains(name)) {
                        facts.add("device " + device + "'s " + name + " " + value);
                      }
                    }));
    return facts;
  }

  /** The driver takes one caller at a time through much of its start-up. */
  private static Deadlines deadlines(Params params) {
    Duration queue =
        WorkEstimates.GPU_START_UP
            .plusSeconds(2L * params.value(CONCURRENCY))
            .plus(GpuInventory.of(params.host()).timeToStartOthers());
    return Deadlines.allowing(queue, queue);
  }
}
