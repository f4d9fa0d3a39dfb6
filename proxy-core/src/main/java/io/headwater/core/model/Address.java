package io.headwater.core.model;

/** Where a listener binds, or where clients are told to connect. Port 0 takes a free port. */
public record Address(String host, int port) {
  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
