package dev.shakedown.results.model;

import org.jspecify.annotations.Nullable;

/**
 * One node's part of a hunt that a fleet shared. The merged record has each node's trials together,
 * in the order of the shares.
 *
 * @param shortfall why the node did not do all its part; null if it did
 * @param setback what cut short an earlier job of it, in which a trial may have been lost
 */
public record NodeShare(
    String node, long trials, @Nullable String shortfall, @Nullable String setback) {}
