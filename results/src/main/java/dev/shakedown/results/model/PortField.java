package dev.shakedown.results.model;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/**
 * A count of a network's TCP ports or sockets. {@code network/port_samples.c} reports each by the
 * same name, which is also its column in {@code ports.csv}. New ones go last.
 */
public enum PortField {
  /** How many ephemeral ports there are. */
  RANGE,
  /** The ephemeral ports that have any socket. */
  IN_USE,
  /** The ports that listen, whether or not they are ephemeral. */
  LISTENING,
  /** The longest run of consecutive ports that started listening during the test. */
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
  /** The open descriptors of all the processes under test. */
  DESCRIPTORS,
  /** The open descriptors of the process that is nearest to its limit. */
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
