/** The scenarios that can run, and what the planner and the runner ask about them. */
@NullMarked
package dev.shakedown.harness.plan;

import org.jspecify.annotations.NullMarked;
