package dev.shakedown.results.bundle;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One private value that was replaced in a bundle.
 *
 * @param original null for a secret, which is not shown even to its owner
 * @param standIn the word that replaces it, such as HOST1
 * @param files the files of the bundle in which it was replaced
 */
public record Redaction(
    String kind, @Nullable String original, String standIn, int times, Set<String> files) {}
