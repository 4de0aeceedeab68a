package dev.shakedown.nativekernels;

import static java.util.Objects.requireNonNull;

import com.sun.jna.FunctionMapper;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.util.Locale;
import java.util.Map;

/** Binds static native methods to C functions, such as {@code nbodyStep} to {@code nbody_step}. */
final class Binding {
  static {
    // With these, JNA neither unpacks its own library nor runs ldconfig to look for ours.
    String folder = requireNonNull(NativeFile.LIBRARY.path().getParent()).toString();
    System.getProperties().putIfAbsent("jna.boot.library.path", folder);
    System.getProperties().putIfAbsent("jna.platform.library.path", folder);
  }

  private Binding() {}

  static void register(Class<?> methods, NativeFile file) {
    FunctionMapper snakeCase =
        (library, method) -> method.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
    Native.register(
        methods,
        NativeLibrary.getInstance(
            file.path().toString(), Map.of(Library.OPTION_FUNCTION_MAPPER, snakeCase)));
  }
}
