/**
 * The broker's sockets, and what happens to each packet. All of it runs on the broker's event loop.
 *
 * <pre>
 * socket - UnsentBytesLimiter - TransportLayers - (TLS) - (WebSocket) - MqttFramer
 *        - LenientDecoder - PacketGate - InFlightRefiller - HiveMQ's handlers
 *                             |
 *                           PublishHandler - Ingest - sync - ack, subscribers
 * </pre>
 *
 * <p>The gate stores a message, acknowledges it, and only then gives it to HiveMQ's subscribers.
 *
 * <p>A CONNECT reaches HiveMQ only after its sign-in, and with the client's name in front of its
 * id, so that each client has sessions of its own. Until then the connection's memory is counted in
 * a {@code PreAuthMemory}, and not in the byte budget. That, the connection limiter and the TLS
 * handshakes are the core's. Its {@code AdmittedSocket} is not used, since it closes a socket at a
 * TLS failure, and here only the gate may close, after it has answered what came before.
 */
package io.headwater.mqtt.connection;
