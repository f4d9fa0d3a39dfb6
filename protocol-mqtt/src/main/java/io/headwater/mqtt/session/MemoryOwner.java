package io.headwater.mqtt.session;

/**
 * The party that memory is charged to: a client, or an anonymous sender's address. Never a client
 * id, since anybody can make those up.
 */
public record MemoryOwner(String client, String address) {
  boolean isAnonymous() {
    return client.isEmpty();
  }
}
