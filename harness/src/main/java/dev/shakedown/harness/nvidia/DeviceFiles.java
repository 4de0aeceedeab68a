package dev.shakedown.harness.nvidia;

import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.ProcFiles;
import dev.shakedown.harness.process.StopTimeouts;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.nativekernels.NativeFile;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the kernel says of NVIDIA devices, which tells a host with no GPU from a dead driver. */
final class DeviceFiles {
  private final Host host;
  private final Path root;
  private final Duration stall;

  /**
   * The device files that are this process's.
   *
   * @param trouble why the last of them could not be opened in time; null if all were tried
   */
  private record Opened(List<String> names, @Nullable String trouble) {}

  /**
   * The root is {@code /} outside the tests. The stall is the time that opening a file may take.
   */
  DeviceFiles(Host host, Path root, Duration stall) {
    this.host = host;
    this.root = root;
    this.stall = stall;
  }

  /** How many GPUs the kernel shows, whoever may use them. It starts none of them. */
  static int countGpus(Path root) {
    return Math.max(nodeNames(root).size(), (int) cards(root).count());
  }

  /** Some sign that this process should have a GPU. */
  Optional<String> signOfAGpu() {
    return openNodes().names().stream()
        .map(name -> "/dev/" + name + " is there")
        .findFirst()
        .or(
            () ->
                cards(root)
                    .filter(DeviceFiles::isDriverless)
                    .map(DeviceFiles::lackOfDriver)
                    .findFirst());
  }

  /**
   * Signs of a dead GPU beside live ones, which both libraries leave out without a word. Where the
   * listed GPUs are not on this kernel's bus, as under WSL, its files say nothing of them.
   */
  List<String> unlisted(List<Gpu> listed) {
    List<Gpu> wholes = listed.stream().filter(gpu -> gpu.parent().equals(gpu.index())).toList();
    List<String> addresses = wholes.stream().flatMap(gpu -> gpu.fact("pci").stream()).toList();
    List<String> models =
        cards(root)
            .filter(slot -> addresses.contains(slot.getName()))
            .map(DeviceFiles::model)
            .toList();
    if (models.isEmpty() || models.size() < addresses.size()) {
      return List.of();
    }
    List<String> signs = new ArrayList<>();
    if (nodeNames(root).size() > wholes.size()) {
      Opened opened = openNodes();
      if (opened.trouble() != null) {
        signs.add(opened.trouble());
      } else if (opened.names().size() > wholes.size()) {
        signs.add(
            "/dev has "
                + opened.names().size()
                + " GPUs for this process, and NVML lists "
                + wholes.size());
      }
    }
    // A card of another model may be there only for a screen.
    cards(root)
        .filter(slot -> isDriverless(slot) && models.contains(model(slot)))
        .forEach(slot -> signs.add(lackOfDriver(slot)));
    return signs;
  }

  /** Adds what the GPU's slot allows, where the kernel shows that. */
  Gpu withSlot(Gpu gpu) {
    Map<String, String> facts = new LinkedHashMap<>(gpu.facts());
    cards(root)
        .filter(card -> card.getName().equals(gpu.facts().get("pci")))
        .forEach(card -> facts.putAll(PcieSlot.factsOf(card.toPath(), gpu)));
    return new Gpu(gpu.index(), gpu.available(), facts);
  }

  /** Not nvidiactl, which libcuda makes even where there is no driver. */
  private static List<String> nodeNames(Path root) {
    return entries(root.resolve("dev"))
        .map(File::getName)
        .filter(name -> name.matches("nvidia\\d+"))
        .toList();
  }

  /** Opening such a file starts its GPU, and can block beyond any signal, so a child does it. */
  private Opened openNodes() {
    List<String> names = nodeNames(root);
    if (names.isEmpty()) {
      return new Opened(names, null);
    }
    Launch probe =
        Launch.withStatusLines("device probe", NativeFile.PROBE)
            .option("folder", root.resolve("dev"))
            .option("open", String.join(",", names))
            .with(StopTimeouts.SHORT);
    try (Supervisor supervisor = host.openSupervisor()) {
      ProbeOutput answer = ProbeOutput.of(probe, supervisor, stall);
      String stuck = answer.fault() == null ? null : answer.lastSubject();
      return new Opened(
          names.stream()
              .filter(name -> name.equals(stuck) || "1".equals(answer.values().get(name)))
              .toList(),
          answer.fault() == null
              ? null
              : "/dev/" + stuck + " does not open: " + answer.fault().detail());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Stream<File> cards(Path root) {
    return entries(root.resolve("sys/bus/pci/devices"))
        .filter(
            slot ->
                ProcFiles.text(slot + "/vendor").orElse("").equals("0x10de")
                    && ProcFiles.text(slot + "/class").orElse("").startsWith("0x03"));
  }

  private static String model(File slot) {
    return ProcFiles.text(slot + "/device").orElse("");
  }

  private static String lackOfDriver(File slot) {
    return "the GPU at " + slot.getName() + " has no NVIDIA kernel driver";
  }

  /** One with any other driver may be another job's, or a virtual machine's. */
  private static boolean isDriverless(File slot) {
    try {
      return Files.readSymbolicLink(slot.toPath().resolve("driver")).endsWith("nouveau");
    } catch (IOException none) {
      return true;
    }
  }

  private static Stream<File> entries(Path folder) {
    return Stream.ofNullable(folder.toFile().listFiles()).flatMap(Stream::of).sorted();
  }
}
