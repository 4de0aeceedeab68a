/** Shows how a run is going, on standard error. */
@NullMarked
package dev.shakedown.cli.progress;

import org.jspecify.annotations.NullMarked;
