package io.headwater.mqtt;

/**
 * Whom memory is charged to: a client, or an anonymous sender's address. Never a client id, since
 * anybody can make those up.
 */
record Owner(String client, String address) {
  boolean isAnonymous() {
    return client.isEmpty();
  }
}
