package dev.shakedown.harness.host;

import com.fasterxml.jackson.annotation.JsonIgnore;
import org.jspecify.annotations.Nullable;

/**
 * Software other than the driver that a cluster's jobs use, and whether this host has it.
 *
 * @param path the path of its main program, or null if that is not on the PATH
 * @param detail what else is known about it, or how to install it
 */
public record Tool(
    @JsonIgnore String name,
    @Nullable String path,
    @Nullable String version,
    @Nullable String detail) {
  public static Tool missing(String name, String howToInstall) {
    return new Tool(name, null, null, howToInstall);
  }
}
