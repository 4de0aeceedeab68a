/** Looks at a failed trial's processes before any signal reaches them, and names the cause. */
@NullMarked
package dev.shakedown.harness.evidence;

import org.jspecify.annotations.NullMarked;
