package io.headwater.core.model;

/**
 * Who sent a record.
 *
 * @param device the id that its route found; else the MQTT or Kafka client id, or the address of an
 *     HTTP client
 */
public record Sender(Protocol protocol, String device) {}
