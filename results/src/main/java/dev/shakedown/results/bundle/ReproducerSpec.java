package dev.shakedown.results.bundle;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * How to run the trials of one failing point without Shakedown.
 *
 * @param files those that it needs besides what its command names; for a hunt, the maker of its
 *     private network
 */
public record ReproducerSpec(
    List<String> command, Map<String, String> variables, List<Path> files) {}
