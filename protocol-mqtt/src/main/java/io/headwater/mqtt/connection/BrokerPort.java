package io.headwater.mqtt.connection;

import io.headwater.core.net.Endpoint;
import io.headwater.core.net.ListenerPort;

/** One address of the broker, and whether MQTT is spoken over WebSocket there. */
public record BrokerPort(ListenerPort listenerPort, boolean websocket) {
  Endpoint endpoint() {
    return listenerPort.endpoint();
  }

  /** Whether this port needs credentials, or a certificate that the other does not need. */
  boolean isGuardedFrom(BrokerPort other) {
    return !endpoint().anonymous()
        || (endpoint().needsCertificate() && !other.endpoint().needsCertificate());
  }
}
