package dev.shakedown.results.model;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/**
 * Something that is counted of a network's TCP sockets. {@code network/port_samples.c} has the same
 * names.
 */
public enum PortField {
  /** How many ephemeral ports there are. */
  RANGE,
  /** Those of them that have any socket. */
  IN_USE,
  /** Ports that listen, in that range or not. */
  LISTENING,
  /** The longest row of ports that have begun to listen since the test did. */
  BLOCK,
  BLOCK_START,
  ESTABLISHED_V4,
  LISTEN_V4,
  TIME_WAIT_V4,
  CLOSE_WAIT_V4,
  OTHER_V4,
  ESTABLISHED_V6,
  LISTEN_V6,
  TIME_WAIT_V6,
  CLOSE_WAIT_V6,
  OTHER_V6,
  /** Of all the processes under test. */
  DESCRIPTORS,
  /** Of the one that is nearest to its limit. */
  FULLEST_DESCRIPTORS,
  FULLEST_LIMIT,
  /** The ephemeral ports of the sample's holder. */
  HELD;

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
