package dev.shakedown.results.model;

import org.jspecify.annotations.Nullable;

/**
 * One node's part of a hunt that a fleet shared. The merged record keeps each node's trials
 * together, in the order of the shares.
 *
 * @param shortfall why the node did not run all its trials, or null if it did
 * @param setback what stopped an earlier job on the node, in which a trial may have been lost
 */
public record NodeShare(
    String node, long trials, @Nullable String shortfall, @Nullable String setback) {}
