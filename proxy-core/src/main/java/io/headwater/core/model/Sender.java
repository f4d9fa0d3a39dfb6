package io.headwater.core.model;

/**
 * The sender of a record.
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

  public Sender(Protocol protocol, String device) {
    this(protocol, device, "");
  }

  /** The same sender, signed in as a client. An empty name leaves the sender anonymous. */
  public Sender signedInAs(String name) {
    return name.isEmpty() ? this : new Sender(protocol, name, name, address);
  }

  /** The same sender, at an IP address. */
  public Sender at(String peer) {
    return new Sender(protocol, device, client, peer);
  }

  /** The sender, renamed to a device that a message names. A client's name stays its prefix. */
  public Sender naming(String claimed) {
    return new Sender(
        protocol,
        client.isEmpty() || claimed.equals(client) ? claimed : client + "/" + claimed,
        client,
        address);
  }
}
