package dev.shakedown.cli.exit;

import dev.shakedown.cli.Shakedown;

/** Closes a cycle of packages, so that a test can show that the rule against cycles works. */
public record DependsOnItsParentPackage(Shakedown main) {}
