package io.headwater.core.model;

/**
 * Who sent a record.
 *
 * @param device the MQTT or Kafka client id, or the address of an HTTP client, unless a route says
 *     otherwise. For a client that signed in it is always that client's name, or begins with it.
 * @param client the name of the client that signed in, or empty
 * @param address the IP address that it came from, or empty. Unlike a device's name, a sender
 *     cannot make it up.
 */
public record Sender(Protocol protocol, String device, String client, String address) {
  public Sender(Protocol protocol, String device, String client) {
    this(protocol, device, client, "");
  }

  /** An anonymous sender. */
  public Sender(Protocol protocol, String device) {
    this(protocol, device, "");
  }

  /** The same sender as a client; an empty name leaves it anonymous. */
  public Sender signedInAs(String name) {
    return name.isEmpty() ? this : new Sender(protocol, name, name, address);
  }

  /** The same sender, at an IP address. */
  public Sender at(String peer) {
    return new Sender(protocol, device, client, peer);
  }

  /** The sender, for a device that a message names. A client can name only devices below itself. */
  public Sender naming(String claimed) {
    return new Sender(
        protocol,
        client.isEmpty() || claimed.equals(client) ? claimed : client + "/" + claimed,
        client,
        address);
  }
}
