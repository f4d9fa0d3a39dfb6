package io.headwater.system.rig;

/** For the load generators, which speak MQTT themselves. */
public final class MqttBytes {
  /** Version 3.1.1, a clean session, no keep-alive, and a client id of the broker's choice. */
  public static final byte[] CONNECT = {0x10, 12, 0, 4, 'M', 'Q', 'T', 'T', 4, 2, 0, 0, 0, 0};

  private MqttBytes() {}
}
