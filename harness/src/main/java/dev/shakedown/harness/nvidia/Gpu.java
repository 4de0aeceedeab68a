package dev.shakedown.harness.nvidia;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A GPU or a MIG device, with all that the two libraries said of it.
 *
 * @param index its place in PCI order, such as {@code 2}; for a MIG device, such as {@code 2:0}
 * @param available whether this process may compute on it
 * @param facts by the names that {@code shakedown-probe} gives them; {@code peer} is an index
 */
public record Gpu(String index, boolean available, Map<String, String> facts) {
  /** The fact that holds an error of NVML's which shows a fault of this GPU. */
  public static final String NVML_ERROR = "nvml_error";

  /** The fact that holds NVML's own number for a whole GPU. */
  public static final String NVML_INDEX = "nvml_index";

  public Optional<String> fact(String name) {
    return Optional.ofNullable(facts.get(name));
  }

  public OptionalLong number(String name) {
    return fact(name).stream().mapToLong(Long::parseLong).findAny();
  }

  public Optional<String> uuid() {
    return fact("uuid");
  }

  /** Whether it is a whole GPU in MIG mode, and so of use only by way of its MIG devices. */
  public boolean isPartitioned() {
    return "enabled".equals(facts.get("mig_mode"));
  }

  /**
   * Why the GPU cannot be taken to be free of other work, as a clause that names it. It is empty
   * only if NVML showed both that no process is listed and that no memory is held.
   */
  public Optional<String> whyNotIdle() {
    if (number("vacant").orElse(0) == 1) {
      return Optional.empty();
    }
    if (number("processes").orElse(0) > 0) {
      return Optional.of("another process uses " + this);
    }
    if (drivesDisplay()) {
      return Optional.of(this + " drives a display, or runs a graphics program");
    }
    if (facts.containsKey("other_users")) {
      return Optional.of("another process uses " + this + ": " + facts.get("other_users"));
    }
    return Optional.of("NVML cannot show that nothing else uses " + this);
  }

  /** Whether NVML showed another's process that computes on it, listed or not. */
  boolean hasOtherComputeProcess() {
    return number("processes").orElse(0) > 0
        || (facts.containsKey("other_users") && !drivesDisplay());
  }

  public boolean drivesDisplay() {
    return facts.containsKey("watchdog") || number("graphics_processes").orElse(0) > 0;
  }

  /** The index of the whole GPU, which is its own unless it is a MIG device. */
  public String parent() {
    return index.replaceFirst(":.*", "");
  }

  /** CUDA takes any start of a UUID for the whole. */
  public boolean isNamed(String uuidOrItsStart) {
    return uuidOrItsStart.length() > "GPU-".length()
        && uuid()
            .filter(uuid -> uuid.regionMatches(true, 0, uuidOrItsStart, 0, uuidOrItsStart.length()))
            .isPresent();
  }

  @Override
  public String toString() {
    return "GPU " + index;
  }

  /** MPS takes fewer clients on such a GPU, and cannot cap them. */
  public boolean isBeforeVolta() {
    return hasCapabilityBelow(7);
  }

  boolean hasCapabilityBelow(int major) {
    return fact("capability").filter(version -> Double.parseDouble(version) < major).isPresent();
  }
}
