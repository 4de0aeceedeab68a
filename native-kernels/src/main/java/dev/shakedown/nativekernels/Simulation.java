package dev.shakedown.nativekernels;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import org.jspecify.annotations.Nullable;

/** Runs an n-body system on the CPU, with the native kernels of {@code nbody/api.c}. */
public final class Simulation implements AutoCloseable {
  /** Names the arrays that hold the bodies, as {@code nbody/bodies.h} numbers them. */
  public enum Field {
    X(0),
    Y(1),
    Z(2),
    MASS(3),
    AX(7),
    AY(8),
    AZ(9);

    private final int index;

    Field(int index) {
      this.index = index;
    }
  }

  /**
   * Says how the forces are computed.
   *
   * @param isa {@code avx512}, {@code avx2}, {@code portable} or {@code best}
   * @param symmetric whether each pair is evaluated once, for both its bodies
   */
  public record Kernel(boolean fp64, String isa, boolean symmetric) {}

  static {
    Binding.register(Simulation.class, NativeFile.LIBRARY);
  }

  private final Pointer handle;
  private final int bodies;

  /** Creates a Plummer sphere. The thread that creates it must also use it and close it. */
  public Simulation(int bodies, Kernel kernel, int threads, boolean pinned, long seed) {
    Pointer created =
        nbodyCreate(
            bodies,
            kernel.fp64() ? 1 : 0,
            kernel.isa(),
            kernel.symmetric() ? 1 : 0,
            threads,
            pinned ? 1 : 0,
            seed);
    if (created == null) {
      throw new IllegalStateException(
          "cannot set up "
              + bodies
              + " bodies on "
              + threads
              + " "
              + kernel.isa()
              + " threads: errno "
              + Native.getLastError());
    }
    this.handle = created;
    this.bodies = bodies;
  }

  /** Evaluates all forces and moves every body. */
  public void step() {
    nbodyStep(handle);
  }

  /**
   * Evaluates all forces and returns their largest error against an FP64 reference, over sampled
   * bodies and relative to the summed magnitudes of the forces on each.
   */
  public double error(int samples) {
    return nbodyError(handle, samples);
  }

  /** Returns the largest {@link #error} that rounding can explain. */
  public double tolerance() {
    return nbodyTolerance(handle);
  }

  public double[] read(Field field) {
    double[] values = new double[bodies];
    nbodyRead(handle, field.index, values);
    return values;
  }

  /** Sets one field of every body. */
  public void write(Field field, double[] values) {
    if (values.length != bodies) {
      throw new IllegalArgumentException(values.length + " values for " + bodies + " bodies");
    }
    nbodyWrite(handle, field.index, values);
  }

  /** Runs independent multiply-adds, and returns how many flops it did. */
  public static long multiplyAdd(String isa, boolean fp64, long rounds) {
    long flops = nbodyPeak(isa, fp64 ? 1 : 0, rounds);
    if (flops < 0) {
      throw new IllegalArgumentException("this CPU lacks " + isa);
    }
    return flops;
  }

  @Override
  public void close() {
    nbodyFree(handle);
  }

  private static native @Nullable Pointer nbodyCreate(
      int count, int fp64, String isa, int symmetric, int threads, int pinned, long seed);

  private static native void nbodyStep(Pointer simulation);

  private static native double nbodyError(Pointer simulation, int samples);

  private static native double nbodyTolerance(Pointer simulation);

  private static native void nbodyRead(Pointer simulation, int field, double[] values);

  private static native void nbodyWrite(Pointer simulation, int field, double[] values);

  private static native void nbodyFree(Pointer simulation);

  private static native long nbodyPeak(String isa, int fp64, long rounds);
}
