package dev.shakedown.bench;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.host.Cpu;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The instruction sets for which the CPU kernels are built, from the widest to the narrowest. */
enum Isa {
  AVX512("avx512f"),
  AVX2("avx2", "fma"),
  PORTABLE;

  static final Axis<String> AXIS =
      Axis.choice(
              "isa",
              "the SIMD instruction set of the CPU kernel",
              Stream.of(values()).map(String::valueOf).toList())
          .byHost("the widest that the CPU has", host -> List.of(widest().toString()));

  @SuppressWarnings("ImmutableEnumChecker") // List.of returns an immutable list.
  private final List<String> cpuFlags;

  Isa(String... cpuFlags) {
    this.cpuFlags = List.of(cpuFlags);
  }

  /** Returns why this CPU cannot run the point's kernel, or empty if it can. */
  static Optional<String> skipReason(Params params) {
    Isa isa = valueOf(params.value(AXIS).toUpperCase(Locale.ROOT));
    return isa.missingFlag().map(flag -> "this CPU lacks " + flag.toUpperCase(Locale.ROOT));
  }

  private static Isa widest() {
    return Stream.of(values()).filter(isa -> isa.missingFlag().isEmpty()).findFirst().orElseThrow();
  }

  private Optional<String> missingFlag() {
    return cpuFlags.stream().filter(flag -> !Cpu.has(flag)).findFirst();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
