package dev.shakedown.results.folder;

/** A line of {@code metrics.csv} or {@code latency.hlog}: one value of the numbered trial. */
record Measurement<K, V>(long trial, K key, V value) {}
