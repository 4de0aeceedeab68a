package dev.shakedown.harness;

import java.nio.file.Path;
import java.util.List;

/**
 * One trial as a plain command, which a vendor can run without Java.
 *
 * @param files those of Shakedown's that it needs
 */
public record ShellTrial(List<String> command, List<Path> files) {}
