package io.headwater.mqtt.testing;

import io.headwater.core.testing.TestClients;

/** Builds a CONNECT. Version 4 is MQTT 3.1.1. */
public final class ConnectBuilder {
  final int version;
  private final String clientId;
  private final PacketWriter properties = new PacketWriter();
  private final PacketWriter will = new PacketWriter();
  private final PacketWriter login = new PacketWriter();
  private int flags = 0x02;
  private int keepAliveSeconds;

  public ConnectBuilder(int version, String clientId) {
    this.version = version;
    this.clientId = clientId;
  }

  public ConnectBuilder persistent() {
    flags &= ~0x02;
    return expiry(3600);
  }

  public ConnectBuilder expiry(int seconds) {
    properties.u8(0x11).u32(seconds);
    return this;
  }

  public ConnectBuilder receiveMaximum(int messages) {
    properties.u8(0x21).u16(messages);
    return this;
  }

  public ConnectBuilder keepAlive(int seconds) {
    keepAliveSeconds = seconds;
    return this;
  }

  public ConnectBuilder will(String topic, String payload) {
    return will(topic, payload, new PacketWriter());
  }

  public ConnectBuilder will(String topic, String payload, PacketWriter willProperties) {
    flags |= 0x04;
    will.properties(version, willProperties).text(topic).text(payload);
    return this;
  }

  public ConnectBuilder user(String name) {
    flags |= 0x80;
    login.text(name);
    return this;
  }

  public ConnectBuilder password(String password) {
    flags |= 0x40;
    login.text(password);
    return this;
  }

  /** Signs in as one of a {@link BrokerSetup}'s clients. */
  public ConnectBuilder as(String client) {
    return user(client).password(TestClients.secretOf(client));
  }

  public ConnectBuilder property(String name, String value) {
    properties.userProperty(name, value);
    return this;
  }

  public byte[] bytes() {
    return new PacketWriter()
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
