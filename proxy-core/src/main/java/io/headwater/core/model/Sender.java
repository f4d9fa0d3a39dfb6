package io.headwater.core.model;

/**
 * Who sent a record.
 *
 * @param device the MQTT or Kafka client id, or the address of an HTTP client
 */
public record Sender(Protocol protocol, String device) {}
