package dev.shakedown.harness.nvidia.mps;

import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.gpu.Gpu;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.host.ProcFiles;
import dev.shakedown.harness.host.Tool;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.SystemClock;
import dev.shakedown.harness.process.TrialEnded;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether this host has MPS, and which commands its daemon knows. */
public final class MpsSupport {
  /** A command that old drivers lack, in a form that changes nothing: no process has this pid. */
  public enum Feature {
    TERMINATE_CLIENT("terminate_client", "2147483647 2147483647"),
    MEMORY_LIMIT("get_default_device_pinned_mem_limit", "0");

    private final String command;
    private final String arguments;

    Feature(String command, String arguments) {
      this.command = command;
      this.arguments = arguments;
    }
  }

  private static final String NONSENSE = "no_such_command";

  /** From this version on, CUDA itself tells a client whether it is attached. */
  private static final String SELF_PROVING = "12.3";

  private static final Map<Sharing, Set<Feature>> LACKING = new EnumMap<>(Sharing.class);

  private static @Nullable Boolean servesAnother;

  private MpsSupport() {}

  /** Why a point cannot share a GPU in this way; empty if it can. */
  public static Optional<String> skipReason(Sharing sharing) {
    Tool control = Tool.mps();
    if (sharing == Sharing.MPS && control.path() == null) {
      return Optional.of("MPS is not installed; " + control.detail());
    }
    if (sharing == Sharing.MPS_SITE && !Mps.siteRunsADaemon()) {
      return Optional.of(
          "the site runs no MPS daemon at "
              + Mps.sitePipeFolder()
              + "; set "
              + Mps.PIPE_VARIABLE
              + " to its folder");
    }
    if (sharing == Sharing.MPS_SITE
        && control.path() == null
        && GpuInventory.ofHost().cuda().isOlderThan(SELF_PROVING)) {
      return Optional.of(
          "without nvidia-cuda-mps-control, this driver cannot prove that a client is attached");
    }
    return sharing == Sharing.MPS_SITE && control.path() != null && siteServesAnother()
        ? Optional.of("the site's MPS server is another user's, and clients would queue behind it")
        : Optional.empty();
  }

  /** Says so if the point has more clients than NVIDIA promises a server will take. */
  public static Optional<String> overcrowding(String index, GpuUse use) {
    int most = documentedLimit(index);
    return Optional.of(
            "MPS takes at most " + most + " clients on this GPU; mps.limit measures that")
        .filter(why -> use.sharing().isMps() && use.contexts() > most);
  }

  /** How many clients NVIDIA says that a server takes on the whole of this GPU. */
  public static int documentedLimit(String index) {
    GpuInventory host = GpuInventory.ofHost();
    if (host.gpu(index).filter(Gpu::isBeforeVolta).isPresent()) {
      return 16;
    }
    return host.cuda().isOlderThan("13.1") ? 48 : 60;
  }

  /** A server of root's may be one for all users. */
  private static synchronized boolean siteServesAnother() {
    if (servesAnother == null) {
      try (Supervisor supervisor = Supervisor.open(new SystemClock());
          Mps mps = new Mps(supervisor, true, Map.of(), Duration.ZERO)) {
        servesAnother =
            mps.ask("get_server_list")
                .lines()
                .filter(
                    pid ->
                        pid.matches("\\d+")
                            && ProcFiles.text("/proc/" + pid + "/comm")
                                .orElse("")
                                .startsWith("nvidia-cuda-mps"))
                .flatMap(pid -> ownerOf(pid).stream())
                .anyMatch(
                    owner -> !owner.equals("0") && !ownerOf("self").equals(Optional.of(owner)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return servesAnother;
  }

  private static Optional<String> ownerOf(String pid) {
    return ProcFiles.field("/proc/" + pid + "/status", "Uid")
        .map(ids -> ids.replaceFirst("\\s.*", ""));
  }

  /** Asks a daemon the first time. One that will not start lacks nothing: its trials fail. */
  public static synchronized Optional<String> lacks(Sharing sharing, Feature feature) {
    if (Tool.mps().path() == null) {
      return Optional.of("nvidia-cuda-mps-control is not installed");
    }
    return LACKING.computeIfAbsent(sharing, MpsSupport::probe).contains(feature)
        ? Optional.of("this driver's MPS has no " + feature.command + " command")
        : Optional.empty();
  }

  /** The words for an unknown command may change, so it compares with one that no driver has. */
  private static Set<Feature> probe(Sharing sharing) {
    try (Supervisor supervisor = Supervisor.open(new SystemClock());
        Mps mps = new Mps(supervisor, sharing == Sharing.MPS_SITE, Map.of(), Duration.ZERO)) {
      mps.restart();
      return Stream.of(Feature.values())
          .filter(
              feature -> reply(mps, feature.command, feature).equals(reply(mps, NONSENSE, feature)))
          .collect(Collectors.toSet());
    } catch (TrialEnded wouldNotStart) {
      return Set.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String reply(Mps mps, String command, Feature feature) {
    return mps.ask(command + " " + feature.arguments).replace(command, "");
  }
}
