package dev.shakedown.results.finding;

import java.util.Optional;

/**
 * An Xid that points at the hardware, according to NVIDIA's catalogue. The others, such as 13, 31,
 * 43 and 45, are usually caused by a program; they fail their trial, but do not count against the
 * GPU.
 *
 * @param meaning continues a sentence that begins with the GPU's name
 */
public record Xid(FindingKind kind, String meaning) {
  public static boolean pointsAtHardware(long number) {
    return numbered(number).isPresent();
  }

  /**
   * Returns whether killing a client can cause this Xid. Xid 45 is the driver clearing that client
   * away. Xid 43 is a program's fault that leaves the GPU healthy, which the other clients of the
   * same MPS server may get.
   */
  public static boolean followsAKill(long number) {
    return number == 43 || number == 45;
  }

  /** Returns empty for an Xid that does not point at the hardware. */
  static Optional<Xid> numbered(long number) {
    return Optional.ofNullable(
        switch ((int) number) {
          case 48, 94, 95, 140, 171, 172 ->
              new Xid(FindingKind.UNCORRECTED_ECC, "had an uncorrected error in its memory");
          case 63 ->
              new Xid(FindingKind.REMAP_PENDING, "marked bad memory to be remapped or retired");
          case 64 -> new Xid(FindingKind.REMAP_FAILED, "failed to remap or retire bad memory");
          case 92 -> new Xid(FindingKind.XID, "had a high rate of corrected memory errors");
          case 79 -> new Xid(FindingKind.XID, "fell off the bus");

          case 54 -> new Xid(FindingKind.XID, "lacks its auxiliary power");
          case 74, 136, 144, 145, 146, 147, 148, 149, 150 ->
              new Xid(FindingKind.XID, "had an NVLink error");
          case 62, 119, 120 -> new Xid(FindingKind.XID, "had an error in its firmware");
          case 46, 109, 158 -> new Xid(FindingKind.XID, "stopped responding");
          case 143 -> new Xid(FindingKind.XID, "failed to start");
          case 110, 154, 156 -> new Xid(FindingKind.XID, "needs a reset");
          default -> null;
        });
  }
}
