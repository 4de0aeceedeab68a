/**
 * What a run plans and records. These types, through Jackson, are the format of {@code run.json}.
 */
@NullMarked
package dev.shakedown.results.model;

import org.jspecify.annotations.NullMarked;
