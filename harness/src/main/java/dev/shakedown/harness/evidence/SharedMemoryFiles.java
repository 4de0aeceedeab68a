package dev.shakedown.harness.evidence;

import java.io.File;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files in /dev/shm that an MPI library leaves behind when its job is killed. */
public final class SharedMemoryFiles {
  private static final Pattern MPIS =
      Pattern.compile(
          "(vader_segment|sm_segment|mpich_shm|mpich_shar_tmp|ucx_shm_posix|psm[23]?_shm|Intel_MPI)[\\w.@-]*\\*?");

  private SharedMemoryFiles() {}

  /** Any other that a rank has mapped may be its user's. */
  public static boolean isMpis(String name) {
    return MPIS.matcher(name).matches();
  }

  /**
   * The processes that mapped these must have gone. A name may end in *. Returns how many were
   * still there.
   */
  public static long remove(Collection<String> names) {
    List<String> known = names.stream().filter(SharedMemoryFiles::isMpis).toList();
    File[] found =
        known.isEmpty()
            ? null
            : new File("/dev/shm")
                .listFiles(
                    (folder, file) ->
                        known.stream()
                            .anyMatch(
                                name ->
                                    name.endsWith("*")
                                        ? file.startsWith(name.replace("*", ""))
                                        : file.equals(name)));
    return found == null ? 0 : Stream.of(found).filter(File::delete).count();
  }
}
