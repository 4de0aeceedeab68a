/** Locates the native programs, and binds the native libraries through JNA. */
@NullMarked
package dev.shakedown.nativekernels;

import org.jspecify.annotations.NullMarked;
