/** Where the native programs are, and the JNA bindings of the native library. */
@NullMarked
package dev.shakedown.nativekernels;

import org.jspecify.annotations.NullMarked;
