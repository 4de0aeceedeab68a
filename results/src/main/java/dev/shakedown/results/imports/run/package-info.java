/** Collects the trials that an importer finds, and writes them as a run folder. */
@NullMarked
package dev.shakedown.results.imports.run;

import org.jspecify.annotations.NullMarked;
