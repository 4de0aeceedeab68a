/** The hardware check, which tries each safe GPU scenario once and packs the results. */
@NullMarked
package dev.shakedown.cli.hardware;

import org.jspecify.annotations.NullMarked;
