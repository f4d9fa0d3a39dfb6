package io.headwater.core.model;

import java.util.Locale;

/** The way a record came in. The names are stored on disk. */
public enum Protocol {
  MQTT,
  HTTP,
  KAFKA,
  GRPC;

  /** Whether a payload that cannot be decoded becomes a dead letter, since a refusal would harm. */
  public boolean keepsUndecodable() {
    return this == MQTT || this == KAFKA;
  }

  /** Whether a message with no table becomes a dead letter, since its sender cannot be told. */
  public boolean keepsUnrouted() {
    return this == MQTT;
  }

  /** The name that users see and write. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
