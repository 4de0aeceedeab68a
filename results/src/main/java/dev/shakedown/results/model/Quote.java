package dev.shakedown.results.model;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A line of a program's output, as a fault quotes it.
 *
 * @param inSignature the line without what varies from trial to trial, or null if the signature
 *     leaves the line out
 * @param inDetail the line as it was printed, shortened if it is long
 */
public record Quote(@Nullable String inSignature, String inDetail) implements Serializable {}
