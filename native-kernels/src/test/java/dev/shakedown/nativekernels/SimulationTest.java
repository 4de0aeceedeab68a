package dev.shakedown.nativekernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shakedown.nativekernels.Simulation.Field;
import dev.shakedown.nativekernels.Simulation.Kernel;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks every CPU kernel against a reference that is written in Java. */
class SimulationTest {
  private static final double SOFTENING = 0.01;

  /** Returns every kernel that this CPU can run. */
  static Stream<Kernel> kernels() {
    return Stream.of("portable", "avx2", "avx512")
        .filter(SimulationTest::isSupported)
        .flatMap(
            isa ->
                Stream.of(
                    new Kernel(false, isa, false),
                    new Kernel(false, isa, true),
                    new Kernel(true, isa, false),
                    new Kernel(true, isa, true)));
  }

  @Provide
  Arbitrary<Kernel> anyKernel() {
    return Arbitraries.of(kernels().toList());
  }

  @ParameterizedTest
  @MethodSource("kernels")
  void accelerationsMatchAReferenceWrittenInJava(Kernel kernel) {
    for (int bodies : new int[] {4096, 16_384}) {
      try (Simulation simulation = new Simulation(bodies, kernel, 2, false, 42)) {
        assertAccurate(simulation, kernel, new SplittableRandom(7).ints(32, 0, bodies));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("kernels")
  void masslessAndCoincidentBodiesGetTheRightAcceleration(Kernel kernel) {
    try (Simulation simulation = new Simulation(101, kernel, 2, false, 9)) {
      double[] mass = simulation.read(Field.MASS);
      mass[0] = mass[17] = mass[100] = 0;
      simulation.write(Field.MASS, mass);
      for (Field axis : List.of(Field.X, Field.Y, Field.Z)) {
        double[] along = simulation.read(axis);
        along[2] = along[17] = along[90] = along[1];
        along[50] = 0; // The padding bodies lie at the origin too.
        simulation.write(axis, along);
      }
      assertAccurate(simulation, kernel, IntStream.range(0, 101));
    }
  }

  @Property(tries = 400, seed = "1")
  void aCorrectKernelPassesAtAnySizeAndSeed(
      @ForAll @IntRange(min = 2, max = 700) int bodies,
      @ForAll long seed,
      @ForAll("anyKernel") Kernel kernel,
      @ForAll @IntRange(min = 1, max = 5) int threads) {
    try (Simulation simulation = new Simulation(bodies, kernel, threads, false, seed)) {
      assertThat(simulation.error(bodies)).isLessThan(simulation.tolerance());
      simulation.step();
      assertThat(simulation.error(bodies)).isLessThan(simulation.tolerance());
    }
  }

  @ParameterizedTest
  @CsvSource({"0,0,5e-6", "0,1,5e-6", "1,0,1e-13", "1,1,1e-13"})
  void theWidestKernelIsRightOnAnyCpuAndWithTheWorstEstimates(
      int fp64, int symmetric, double maxError) throws IOException {
    Process wide =
        new ProcessBuilder(
                "target/fixtures/wide", "bodies=1203", "fp64=" + fp64, "symmetric=" + symmetric)
            .start();
    assertThat(Double.parseDouble(wide.inputReader().readLine())).isPositive().isLessThan(maxError);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void roundingStaysWellInsideTheToleranceInALargeSystem(boolean symmetric) {
    try (Simulation simulation =
        new Simulation(50_001, new Kernel(false, "best", symmetric), 2, false, 3)) {
      assertThat(simulation.error(64)).isPositive().isLessThan(simulation.tolerance() / 10);
    }
  }

  @ParameterizedTest
  @MethodSource("kernels")
  void resultsRepeatBitForBitAndWithAllPairsOnAnyCountOfThreads(Kernel kernel) {
    try (Simulation one = new Simulation(1001, kernel, kernel.symmetric() ? 3 : 1, false, 5);
        Simulation other = new Simulation(1001, kernel, 3, false, 5)) {
      double[] before = one.read(Field.X);
      for (int step = 0; step < 20; step++) {
        one.step();
        other.step();
      }
      assertThat(other.read(Field.AX)).isEqualTo(one.read(Field.AX));
      assertThat(other.read(Field.X)).isEqualTo(one.read(Field.X)).isNotEqualTo(before);
    }
  }

  @Test
  void anUnknownInstructionSetIsRefused() {
    assertThatThrownBy(() -> new Simulation(16, new Kernel(false, "mmx", false), 1, false, 1))
        .hasMessageContaining("mmx");
  }

  private static boolean isSupported(String isa) {
    try {
      return Simulation.multiplyAdd(isa, false, 1) > 0;
    } catch (IllegalArgumentException unsupported) {
      return false;
    }
  }

  private static void assertAccurate(Simulation simulation, Kernel kernel, IntStream bodies) {
    simulation.error(1);
    double[][] position = read(simulation, Field.X, Field.Y, Field.Z);
    double[][] computed = read(simulation, Field.AX, Field.AY, Field.AZ);
    double[] mass = simulation.read(Field.MASS);
    double worst =
        bodies
            .mapToDouble(body -> relativeError(body, position, mass, computed))
            .max()
            .orElseThrow();
    assertThat(worst).isPositive().isLessThan(kernel.fp64() ? 1e-13 : 5e-6);
  }

  private static double relativeError(
      int body, double[][] position, double[] mass, double[][] computed) {
    double squaredError = 0;
    double squaredLength = 0;
    for (int axis = 0; axis < 3; axis++) {
      double[] along = position[axis];
      double exact = // DoubleStream's sum is compensated.
          IntStream.range(0, mass.length)
              .mapToDouble(
                  other ->
                      mass[other]
                          * (along[other] - along[body])
                          * Math.pow(softenedSquare(position, body, other), -1.5))
              .sum();
      squaredError += Math.pow(computed[axis][body] - exact, 2);
      squaredLength += exact * exact;
    }
    return Math.sqrt(squaredError / squaredLength);
  }

  private static double softenedSquare(double[][] position, int body, int other) {
    double square = SOFTENING * SOFTENING;
    for (double[] along : position) {
      square += (along[other] - along[body]) * (along[other] - along[body]);
    }
    return square;
  }

  private static double[][] read(Simulation simulation, Field... fields) {
    return Arrays.stream(fields).map(simulation::read).toArray(double[][]::new);
  }
}
