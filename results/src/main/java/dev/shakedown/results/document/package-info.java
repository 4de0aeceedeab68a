/**
 * The document that every report is, and one writer for each format. Nothing here knows what a
 * report is about: the builders are in {@code report}, {@code compare}, {@code trend} and {@code
 * accept}.
 */
@NullMarked
package dev.shakedown.results.document;

import org.jspecify.annotations.NullMarked;
