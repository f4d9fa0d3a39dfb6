package io.headwater.mqtt.connection;

import io.headwater.core.net.Endpoint;
import io.headwater.core.net.ListenerPort;

/** One address of the broker, and whether MQTT is spoken over WebSocket there. */
public record BrokerPort(ListenerPort listenerPort, boolean websocket) {
  Endpoint endpoint() {
    return listenerPort.endpoint();
  }
}
