/** Reads CSV tables, as people and spreadsheets save them. */
@NullMarked
package dev.shakedown.results.imports.table;

import org.jspecify.annotations.NullMarked;
