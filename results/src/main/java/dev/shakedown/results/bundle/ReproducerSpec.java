package dev.shakedown.results.bundle;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Says how to run the trials of one failing point without Shakedown.
 *
 * @param files those of Shakedown's own files that it needs; a hunt needs only the program that
 *     makes its private network, if it has one
 */
public record ReproducerSpec(
    List<String> command, Map<String, String> variables, List<Path> files) {
  /** Returns the variables in the form NAME=VALUE. */
  List<String> assignments() {
    return variables.entrySet().stream()
        .map(each -> each.getKey() + "=" + each.getValue())
        .toList();
  }
}
