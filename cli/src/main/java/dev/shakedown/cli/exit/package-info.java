/** How Shakedown's process ends: its exit statuses, signals, and failures of the JVM. */
@NullMarked
package dev.shakedown.cli.exit;

import org.jspecify.annotations.NullMarked;
