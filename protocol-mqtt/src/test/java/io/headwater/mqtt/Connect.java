package io.headwater.mqtt;

import io.headwater.core.testing.Roster;

/** Builds a CONNECT. Version 4 is MQTT 3.1.1. */
final class Connect {
  final int version;
  private final String clientId;
  private final Wire properties = new Wire();
  private final Wire will = new Wire();
  private final Wire login = new Wire();
  private int flags = 0x02;
  private int keepAliveSeconds;

  Connect(int version, String clientId) {
    this.version = version;
    this.clientId = clientId;
  }

  Connect persistent() {
    flags &= ~0x02;
    return expiry(3600);
  }

  Connect expiry(int seconds) {
    properties.u8(0x11).u32(seconds);
    return this;
  }

  Connect receiveMaximum(int messages) {
    properties.u8(0x21).u16(messages);
    return this;
  }

  Connect keepAlive(int seconds) {
    keepAliveSeconds = seconds;
    return this;
  }

  Connect will(String topic, String payload) {
    return will(topic, payload, new Wire());
  }

  Connect will(String topic, String payload, Wire willProperties) {
    flags |= 0x04;
    will.properties(version, willProperties).text(topic).text(payload);
    return this;
  }

  Connect user(String name) {
    flags |= 0x80;
    login.text(name);
    return this;
  }

  Connect password(String password) {
    flags |= 0x40;
    login.text(password);
    return this;
  }

  /** Signs in as one of a {@link Site}'s clients. */
  Connect as(String client) {
    return user(client).password(Roster.secretOf(client));
  }

  Connect property(String name, String value) {
    properties.userProperty(name, value);
    return this;
  }

  byte[] bytes() {
    return new Wire()
        .text("MQTT")
        .u8(version)
        .u8(flags)
        .u16(keepAliveSeconds)
        .properties(version, properties)
        .text(clientId)
        .raw(will.bytes())
        .raw(login.bytes())
        .packet(0x10);
  }
}
