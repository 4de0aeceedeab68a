package dev.shakedown.results.compare;

import dev.shakedown.results.digest.PointKey;

/** One point, with the results that BASE and NEW have for it. */
record ComparedPoint(PointKey key, ComparisonSide base, ComparisonSide next) {}
