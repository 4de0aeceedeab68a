/** The machine that a command runs on: its environment, its tools and its limits. */
@NullMarked
package dev.shakedown.harness.host;

import org.jspecify.annotations.NullMarked;
