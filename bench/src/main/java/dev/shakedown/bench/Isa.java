package dev.shakedown.bench;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.host.Cpu;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The instruction sets for which the CPU kernels are built, the widest first. */
enum Isa {
  AVX512("avx512f"),
  AVX2("avx2 fma"),
  PORTABLE("");

  static final Axis<String> AXIS =
      Axis.choice(
              "isa",
              "the kernel's instruction set",
              Stream.of(values()).map(String::valueOf).toList())
          .byHost("the widest that the CPU has", host -> List.of(widest().toString()));

  private final String flags;

  Isa(String flags) {
    this.flags = flags;
  }

  private static Isa widest() {
    return Stream.of(values()).filter(isa -> isa.skipReason().isEmpty()).findFirst().orElseThrow();
  }

  /** Why this CPU cannot run the point's kernel; empty if it can. */
  static Optional<String> skipReason(Params params) {
    return valueOf(params.value(AXIS).toUpperCase(Locale.ROOT)).skipReason();
  }

  private Optional<String> skipReason() {
    return Stream.of(flags.split(" ", -1))
        .filter(flag -> !flag.isEmpty() && !Cpu.has(flag))
        .findFirst()
        .map(flag -> "this CPU lacks " + flag.toUpperCase(Locale.ROOT));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
