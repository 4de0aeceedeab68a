/** The description of the host that a run records, to which each feature adds its part. */
@NullMarked
package dev.shakedown.harness.inventory;

import org.jspecify.annotations.NullMarked;
