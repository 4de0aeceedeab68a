/** Starts or resumes a run or a hunt on this host, and reports its result. */
@NullMarked
package dev.shakedown.cli.run;

import org.jspecify.annotations.NullMarked;
