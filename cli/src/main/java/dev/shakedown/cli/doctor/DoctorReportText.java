package dev.shakedown.cli.doctor;

import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.gpu.Gpu;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.ReportLine;
import dev.shakedown.results.model.ClockReason;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A {@link DoctorReport} for a terminal, with the verdict last. */
public final class DoctorReportText {
  private static final Pattern SLOT = Pattern.compile("\\{(\\w+)}");

  /** The lines about a GPU: a label, then phrases. A phrase whose facts are unknown is left out. */
  private static final List<List<String>> GPU_LINES =
      List.of(
          List.of(
              "device",
              "PCI {pci}",
              "compute capability {capability}",
              "{multiprocessors} SMs",
              "{memory_bytes} MiB",
              "{memory_used_bytes} MiB in use",
              "VBIOS {vbios}"),
          List.of(
              "modes",
              "compute {compute_mode}",
              "MIG {mig_mode}",
              "ECC {ecc_mode}",
              "persistence {persistence_mode}"),
          List.of(
              "clocks",
              "SM {sm_mhz} MHz",
              "at most {sm_max_mhz}",
              "memory {memory_mhz} MHz",
              "at most {memory_max_mhz}",
              "reasons: {clock_reasons}"),
          List.of("power", "{power_mw} W", "limit {power_limit_mw} W", "{temperature_c} °C"),
          List.of(
              "ECC",
              "{ecc_corrected} corrected and {ecc_uncorrected} uncorrected since the driver loaded",
              "{ecc_uncorrected_ever} uncorrected ever"),
          List.of(
              "rows",
              "{rows_remapped_correctable} remapped for corrected errors",
              "{rows_remapped_uncorrectable} for uncorrected",
              "{remap_pending} pending"),
          List.of("pages", "{pages_retired} retired", "{retirement_pending} pending"),
          List.of(
              "link",
              "PCIe generation {pcie_generation} now",
              "at most {pcie_max_generation}",
              "x{pcie_width} now",
              "at most x{pcie_max_width}",
              "the slot allows generation {pcie_slot_max_generation} and x{pcie_slot_max_width}",
              "reaches GPU {peer} directly"));

  private final List<String> lines = new ArrayList<>();

  private DoctorReportText() {}

  public static String of(DoctorReport checkup, GpuInventory host) {
    DoctorReportText text = new DoctorReportText();
    text.addHost(checkup.inventory());
    text.addDriver(checkup, host);
    host.gpus().forEach(text::addGpu);
    text.lines.add("");
    checkup
        .tools()
        .values()
        .forEach(
            tool ->
                text.add(
                    tool.name(),
                    Stream.of(
                            Objects.requireNonNullElse(tool.path(), "not found"),
                            tool.version(),
                            tool.detail())
                        .filter(Objects::nonNull)
                        .collect(joining("; "))));
    text.addVerdict(checkup, host);
    return text.lines.stream().map(line -> Formats.line(line) + "\n").collect(joining());
  }

  private void addHost(Map<String, String> inventory) {
    add(
        "Host",
        Stream.of(RunHeader.HOST_NAME, "os.name", "kernel.release")
            .map(inventory::get)
            .filter(Objects::nonNull)
            .collect(joining(", ")));
    add(
        "CPU",
        inventory.getOrDefault("cpu.model", "unknown") + " × " + inventory.get("cpu.usable"));
  }

  private void addDriver(DoctorReport checkup, GpuInventory host) {
    if (checkup.driver() != null) {
      add("Driver", checkup.driver());
    }
    host.reports()
        .forEach(
            (library, report) -> {
              add(
                  library.toString(),
                  Stream.of(
                          report.state() + (report.detail() == null ? "" : ": " + report.detail()),
                          report.version() == null ? null : "version " + report.version(),
                          report.path())
                      .filter(Objects::nonNull)
                      .collect(joining("; ")));
              if (!report.missingSymbols().isEmpty()) {
                add("", "lacks " + String.join(", ", report.missingSymbols()));
              }
            });
    if (checkup.librariesAgree() != null) {
      add("UUIDs", checkup.librariesAgree() ? "CUDA and NVML agree" : "CUDA and NVML disagree");
    }
  }

  private void addGpu(Gpu gpu) {
    lines.add("");
    add(
        gpu.toString(),
        gpu.fact("name").orElse("unnamed")
            + ", "
            + gpu.uuid().orElse("no UUID")
            + (gpu.allotted() || gpu.isPartitioned() ? "" : " (not allotted to this process)"));
    for (List<String> line : GPU_LINES) {
      String phrases =
          line.stream()
              .skip(1)
              .filter(
                  phrase ->
                      SLOT.matcher(phrase)
                          .results()
                          .allMatch(slot -> gpu.fact(slot.group(1)).isPresent()))
              .map(
                  phrase ->
                      SLOT.matcher(phrase)
                          .replaceAll(slot -> Matcher.quoteReplacement(shown(gpu, slot.group(1)))))
              .collect(joining(", "));
      if (!phrases.isEmpty()) {
        add("  " + line.get(0), phrases);
      }
    }
  }

  private void addVerdict(DoctorReport checkup, GpuInventory host) {
    String found =
        host.absence()
            .map(
                why ->
                    "No NVIDIA GPU is allotted to this process, so the GPU scenarios will be"
                        + " skipped.")
            .orElse(Formats.count(host.allotted().size(), "GPU") + " allotted to this process.");
    Findings findings = new Findings(checkup.findings(), checkup.notChecked());
    String node = checkup.inventory().get(RunHeader.HOST_NAME);
    lines.add("");
    lines.add(
        checkup.verdict().name()
            + "  "
            + (checkup.emulated() ? "Emulated hardware. " : "")
            + findings.nameUnhealthyParts(node)
            + found);
    ReportLine.of(findings, node).forEach(line -> lines.add("  " + line.format()));
  }

  private static String shown(Gpu gpu, String fact) {
    if (fact.equals("clock_reasons")) {
      List<ClockReason> reasons = ClockReason.in(gpu.number(fact).orElseThrow());
      return reasons.isEmpty()
          ? "none"
          : reasons.stream().map(String::valueOf).collect(joining(", "));
    }
    long divisor = fact.endsWith("_mw") ? 1000 : fact.endsWith("_bytes") ? 1 << 20 : 1;
    return divisor == 1
        ? gpu.fact(fact).orElseThrow()
        : Long.toString(gpu.number(fact).orElseThrow() / divisor);
  }

  private void add(String label, String text) {
    lines.add(String.format("%-10s%s", label, text));
  }
}
