package dev.shakedown.nativekernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shakedown.nativekernels.Simulation.Field;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulationTest {
  private static final double SOFTENING = 0.01;

  @ParameterizedTest
  @CsvSource({"best,false,5e-6", "best,true,1e-13", "portable,false,5e-6", "portable,true,1e-13"})
  void accelerationsMatchAReferenceWrittenInJava(String isa, boolean fp64, double tolerance) {
    try (Simulation simulation = new Simulation(4096, fp64, isa, 2, 42)) {
      simulation.error(1);
      double[][] position = read(simulation, Field.X, Field.Y, Field.Z);
      double[][] computed = read(simulation, Field.AX, Field.AY, Field.AZ);
      double[] mass = simulation.read(Field.MASS);

      double worst =
          new SplittableRandom(7)
              .ints(256, 0, 4096)
              .mapToDouble(body -> relativeError(body, position, mass, computed))
              .max()
              .orElseThrow();

      assertThat(worst).isPositive().isLessThan(tolerance);
    }
  }

  @Property(tries = 300, seed = "1")
  void aCorrectKernelPassesAtAnySizeAndSeed(
      @ForAll @IntRange(min = 2, max = 700) int bodies,
      @ForAll long seed,
      @ForAll boolean fp64,
      @ForAll boolean portable,
      @ForAll @IntRange(min = 1, max = 5) int threads) {
    try (Simulation simulation =
        new Simulation(bodies, fp64, portable ? "portable" : "best", threads, seed)) {
      assertThat(simulation.error(bodies)).isLessThan(simulation.tolerance());
      simulation.step();
      assertThat(simulation.error(bodies)).isLessThan(simulation.tolerance());
    }
  }

  @Test
  void roundingStaysWellInsideTheToleranceInALargeSystem() {
    try (Simulation simulation = new Simulation(50_001, false, "best", 2, 3)) {
      assertThat(simulation.error(64)).isPositive().isLessThan(simulation.tolerance() / 10);
    }
  }

  @Test
  void threadsChangeNoBit() {
    try (Simulation alone = new Simulation(1001, false, "best", 1, 5);
        Simulation shared = new Simulation(1001, false, "best", 3, 5)) {
      double[] before = alone.read(Field.X);
      for (int step = 0; step < 50; step++) {
        alone.step();
        shared.step();
      }
      assertThat(shared.read(Field.X)).isEqualTo(alone.read(Field.X)).isNotEqualTo(before);
    }
  }

  @Test
  void anUnknownInstructionSetIsRefused() {
    assertThatThrownBy(() -> new Simulation(16, false, "mmx", 1, 1)).hasMessageContaining("mmx");
  }

  private static double relativeError(
      int body, double[][] position, double[] mass, double[][] computed) {
    double squaredError = 0;
    double squaredLength = 0;
    for (int axis = 0; axis < 3; axis++) {
      double[] along = position[axis];
      double exact = // DoubleStream's sum is compensated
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
