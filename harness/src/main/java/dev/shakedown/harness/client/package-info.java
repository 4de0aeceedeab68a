/** The n-body client, which the sharing and churn scenarios start and stop. */
@NullMarked
package dev.shakedown.harness.client;

import org.jspecify.annotations.NullMarked;
