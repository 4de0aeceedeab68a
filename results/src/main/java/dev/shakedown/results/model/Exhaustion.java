package dev.shakedown.results.model;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The evidence that a trial failed because it ran out of a resource.
 *
 * @param line the error message that shows it, if a program printed one
 * @param holder what held most of the ports, if few were free
 * @param usage how many ports were in use at the peak, in words
 */
public record Exhaustion(
    ExhaustedResource resource,
    @Nullable Quote line,
    @Nullable String holder,
    @Nullable String usage)
    implements Serializable {}
