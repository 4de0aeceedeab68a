package dev.shakedown.harness.nvidia;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one list of GPUs out of what CUDA and NVML each saw, and finds where the two disagree. */
final class GpuListMerger {
  private static final String UUID = "uuid";
  private static final String PCI = "pci";
  private static final String ORDINAL = "ordinal";

  private final DriverProbeResult cuda;
  private final DriverProbeResult nvml;
  private final @Nullable String visible;

  /** In PCI order, each before its MIG devices. None is marked as allotted yet. */
  private final List<Gpu> devices = new ArrayList<>();

  private final List<String> strangers = new ArrayList<>();

  /** {@code visible} is the value of {@code CUDA_VISIBLE_DEVICES}, which NVML ignores. */
  GpuListMerger(DriverProbeResult cuda, DriverProbeResult nvml, @Nullable String visible) {
    this.cuda = cuda;
    this.nvml = nvml;
    this.visible = visible;
    Map<String, Map<String, String>> merged = new LinkedHashMap<>();
    nvml.devices().forEach((label, facts) -> merged.put(label, new LinkedHashMap<>(facts)));
    merged.forEach(
        (label, facts) -> {
          if (isWholeGpuOfNvml(label)) {
            facts.put(Gpu.NVML_INDEX, label);
          }
        });
    cuda.devices().entrySet().stream()
        .sorted(Comparator.comparing(device -> device.getValue().getOrDefault(PCI, "")))
        .forEach(device -> merge(merged, device.getKey(), device.getValue()));
    number(merged);
  }

  List<Gpu> gpus() {
    List<Gpu> named = named();
    return devices.stream()
        .map(
            gpu ->
                new Gpu(
                    gpu.index(),
                    !gpu.isPartitioned() && (isSeenByCuda(gpu) || named.contains(gpu)),
                    withPeerIndex(gpu.facts())))
        .toList();
  }

  /** Whether the variable leaves this process any device that the host may have. */
  boolean hidesAll() {
    return visible != null
        && (devices.isEmpty()
            ? !visible.strip().matches("(?s)(\\d|GPU-|MIG-).*")
            : entries().isEmpty());
  }

  /** Null unless both libraries gave a whole list. */
  @Nullable List<String> disagreements() {
    if (!cuda.listedAllDevices() || !nvml.listedAllDevices()) {
      return null;
    }
    List<String> found = new ArrayList<>();
    strangers.forEach(uuid -> found.add("CUDA sees " + uuid + ", which NVML does not list"));
    // CUDA may show a process one MIG device and nothing else, so then no count is due.
    if (devices.stream().noneMatch(Gpu::isPartitioned)) {
      int due = visible == null ? devices.size() : entries().size();
      if (cuda.devices().size() < due) {
        String unseen =
            named().stream()
                .filter(gpu -> !isSeenByCuda(gpu))
                .map(gpu -> "; not " + gpu + gpu.uuid().map(uuid -> ", " + uuid).orElse(""))
                .collect(joining());
        found.add(
            "CUDA sees "
                + cuda.devices().size()
                + " of the "
                + due
                + " GPUs that it should"
                + unseen);
      }
    }
    return found;
  }

  private void merge(
      Map<String, Map<String, String>> merged, String ordinal, Map<String, String> seen) {
    Map<String, String> facts = new LinkedHashMap<>(seen);
    String prefix = seen.getOrDefault("name", "").contains(" MIG") ? "MIG-" : "GPU-";
    facts.computeIfPresent(UUID, (key, bare) -> prefix + bare);
    facts.computeIfPresent(PCI, (key, address) -> address.toLowerCase(Locale.ROOT));
    Optional<Map<String, String>> byUuid =
        merged.values().stream()
            .filter(
                known ->
                    seen.containsKey(UUID) && known.getOrDefault(UUID, "").endsWith(seen.get(UUID)))
            .findFirst();
    Optional<Map<String, String>> match =
        byUuid
            .or(
                () ->
                    merged.values().stream()
                        .filter(
                            known ->
                                known.containsKey(PCI)
                                    && !known.containsKey(ORDINAL)
                                    && known.get(PCI).equals(facts.get(PCI)))
                        .findFirst())
            .or(() -> unnamedGpuAt(facts.get(PCI), merged));
    // A library that lacks the call for a UUID, or for MIG devices, cannot be said to disagree.
    boolean comparable =
        match.isPresent()
            ? match.get().containsKey(UUID)
                && !(prefix.equals("MIG-") && !nvml.missingSymbols().isEmpty())
            : merged.values().stream().allMatch(known -> known.containsKey(UUID));
    if (byUuid.isEmpty() && facts.containsKey(UUID) && comparable) {
      strangers.add(facts.get(UUID));
    }
    match.ifPresentOrElse(
        known -> facts.forEach(known::putIfAbsent), () -> merged.put("cuda-" + ordinal, facts));
  }

  /** NVML numbers GPUs in PCI order, which places even one that it could not name. */
  private static Optional<Map<String, String>> unnamedGpuAt(
      @Nullable String address, Map<String, Map<String, String>> merged) {
    Map<String, String> candidate = null;
    for (String label : wholeGpusOfNvml(merged)) {
      Map<String, String> known = requireNonNull(merged.get(label));
      String knownAddress = known.get(PCI);
      if (address == null || (knownAddress != null && knownAddress.compareTo(address) > 0)) {
        break;
      }
      if (knownAddress != null) {
        candidate = null;
      } else if (candidate == null && !known.containsKey(UUID)) {
        candidate = known;
      }
    }
    return Optional.ofNullable(candidate);
  }

  /** A GPU whose address is unknown keeps its place in NVML's order, so that no index shifts. */
  private static List<String> inPciOrder(Map<String, Map<String, String>> merged) {
    Function<String, String> address =
        label -> requireNonNull(merged.get(label)).getOrDefault(PCI, "");
    List<String> wholes = merged.keySet().stream().filter(label -> !label.contains(":")).toList();
    List<String> ordered = new ArrayList<>(wholes);
    ordered.removeIf(label -> address.apply(label).isEmpty());
    ordered.sort(Comparator.comparing(address));
    List<String> ofNvml = wholeGpusOfNvml(merged);
    for (int place = 0; place < ofNvml.size(); place++) {
      if (!ordered.contains(ofNvml.get(place))) {
        ordered.add(place, ofNvml.get(place));
      }
    }
    wholes.stream().filter(label -> !ordered.contains(label)).toList().forEach(ordered::add);
    return ordered;
  }

  private static List<String> wholeGpusOfNvml(Map<String, Map<String, String>> merged) {
    return merged.keySet().stream()
        .filter(GpuListMerger::isWholeGpuOfNvml)
        .sorted(Comparator.comparingInt(Integer::parseInt))
        .toList();
  }

  private static boolean isWholeGpuOfNvml(String label) {
    return label.matches("\\d+");
  }

  private void number(Map<String, Map<String, String>> merged) {
    List<String> wholes = inPciOrder(merged);
    for (int place = 0; place < wholes.size(); place++) {
      for (Map.Entry<String, Map<String, String>> device : merged.entrySet()) {
        String[] label = device.getKey().split(":", 2);
        if (label[0].equals(wholes.get(place))) {
          devices.add(
              new Gpu(place + (label.length == 1 ? "" : ":" + label[1]), false, device.getValue()));
        }
      }
    }
  }

  /** The entries of the variable that CUDA heeds, which are those before the first bad one. */
  private List<String> entries() {
    long wholes = devices.stream().filter(gpu -> gpu.parent().equals(gpu.index())).count();
    return Stream.of(requireNonNull(visible).split(",", -1))
        .map(String::strip)
        .takeWhile(
            entry ->
                entry.matches("\\d{1,9}")
                    ? Integer.parseInt(entry) < wholes
                    : devices.stream().filter(gpu -> gpu.isNamed(entry)).count() == 1)
        .distinct()
        .toList();
  }

  /** Only CUDA knows what its ordinals stand for. If it cannot say, PCI order is the best guess. */
  private List<Gpu> named() {
    if (visible == null) {
      return devices;
    }
    List<String> entries = entries();
    return devices.stream()
        .filter(
            gpu ->
                entries.stream().anyMatch(gpu::isNamed)
                    || ((!cuda.listedAllDevices() || isSeenAsItsParent(gpu))
                        && entries.contains(gpu.parent())))
        .toList();
  }

  /** A driver before 470 gives the parent's UUID for the MIG device that it shows, the first. */
  private boolean isSeenAsItsParent(Gpu gpu) {
    List<Gpu> family = devices.stream().filter(each -> each.parent().equals(gpu.parent())).toList();
    return family.indexOf(gpu) == 1 && isSeenByCuda(family.get(0));
  }

  private static boolean isSeenByCuda(Gpu gpu) {
    return gpu.facts().containsKey(ORDINAL);
  }

  private Map<String, String> withPeerIndex(Map<String, String> facts) {
    Map<String, String> renamed = new LinkedHashMap<>(facts);
    renamed.computeIfPresent(
        "peer",
        (key, ordinal) ->
            devices.stream()
                .filter(gpu -> ordinal.equals(gpu.facts().get(ORDINAL)))
                .map(Gpu::index)
                .findAny()
                .orElse(null));
    return renamed;
  }
}
