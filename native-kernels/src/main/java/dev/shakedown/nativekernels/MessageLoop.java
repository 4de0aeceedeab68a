package dev.shakedown.nativekernels;

import com.sun.jna.Pointer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the measuring end of a message loop, from {@code msg/api.c}. The answering end is a {@link
 * NativeFile#PEER} process. One thread at a time may use it.
 */
public final class MessageLoop implements AutoCloseable {
  /** One call of {@link #stream} sends at most this many messages. */
  public static final int MAX_WINDOW_SIZE = 64;

  /** Receives the buckets of a histogram, one at a time. */
  public interface Buckets {
    void accept(long nanos, long count);
  }

  static {
    Binding.register(MessageLoop.class, NativeFile.LIBRARY);
  }

  private final Pointer handle;

  public MessageLoop(int bytes) {
    Pointer created = msgCreate(bytes);
    if (created == null) {
      throw new NativeFaultException("error", "out of memory");
    }
    handle = created;
  }

  /** Returns the address that the peer must connect to. */
  public String listen(String transport) {
    check(msgListen(handle, transport));
    return msgAddress(handle);
  }

  public void accept() {
    check(msgAccept(handle));
  }

  /** Starts a schedule of this many messages a second; with 0, each leaves as soon as it can. */
  public void pace(int rate) {
    msgPace(handle, rate);
  }

  /**
   * Returns the {@link System#nanoTime} at which the next message is due, or {@link Long#MAX_VALUE}
   * if there is no schedule.
   */
  public long nextDue() {
    return msgNextDue(handle);
  }

  public void pingPong(int roundTrips) {
    check(msgPingpong(handle, roundTrips));
  }

  public void stream(int window) {
    check(msgStream(handle, window));
  }

  /** Hands over the latency of every message since the last call. */
  public void takeLatencies(Buckets buckets) {
    long[] values = new long[4096];
    long[] counts = new long[values.length];
    int taken;
    do {
      taken = msgTakeLatencies(handle, values, counts, values.length);
      for (int i = 0; i < taken; i++) {
        buckets.accept(values[i], counts[i]);
      }
    } while (taken == values.length);
  }

  @Override
  public void close() {
    msgFree(handle);
  }

  private void check(int status) {
    if (status != 0) {
      throw NativeFaultException.parse(msgFault(handle));
    }
  }

  private static native @Nullable Pointer msgCreate(int bytes);

  private static native String msgFault(Pointer loop);

  private static native int msgListen(Pointer loop, String transport);

  private static native String msgAddress(Pointer loop);

  private static native int msgAccept(Pointer loop);

  private static native void msgPace(Pointer loop, int rate);

  private static native long msgNextDue(Pointer loop);

  private static native int msgPingpong(Pointer loop, int count);

  private static native int msgStream(Pointer loop, int count);

  private static native int msgTakeLatencies(Pointer loop, long[] values, long[] counts, int room);

  private static native void msgFree(Pointer loop);
}
