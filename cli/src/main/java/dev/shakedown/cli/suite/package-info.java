/** Suite files, and how a suite and the command line become a plan. */
@NullMarked
package dev.shakedown.cli.suite;

import org.jspecify.annotations.NullMarked;
