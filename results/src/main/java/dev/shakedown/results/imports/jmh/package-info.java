/** Reads the JSON and CSV result files of JMH. */
@NullMarked
package dev.shakedown.results.imports.jmh;

import org.jspecify.annotations.NullMarked;
