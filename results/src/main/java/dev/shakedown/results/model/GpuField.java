package dev.shakedown.results.model;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/**
 * Something that telemetry reads of a GPU. {@code telemetry/readings.c} has the same names. New
 * ones go last, as their columns do.
 */
public enum GpuField {
  SM_MHZ,
  MEMORY_MHZ,
  POWER_MW,
  TEMPERATURE_C,
  /** The bits of {@link ClockReason}. */
  CLOCK_REASONS,
  PCIE_GENERATION,
  PCIE_WIDTH,
  PCIE_MAX_GENERATION,
  PCIE_MAX_WIDTH,
  /** Errors since the driver was loaded; so is the next. */
  ECC_CORRECTED,
  ECC_UNCORRECTED,
  PROCESSES,
  FOREIGN_PROCESSES,
  /** 1 if an Xid would have been heard. */
  HEARS_XIDS,
  /** A sample with this has nothing else. */
  XID,
  /**
   * The {@code nvmlReturn_t} of an error that shows a fault of the GPU, such as 15 for one that is
   * lost. A sample with this has nothing else.
   */
  NVML_ERROR,
  /** The memory that processes hold, without what the driver reserves for itself. */
  MEMORY_USED_MIB,
  /** 1 if NVML shows that no process at all uses the GPU, not even one that it does not list. */
  VACANT;

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
