/**
 * The MQTT broker: embedded HiveMQ behind a gate.
 *
 * <pre>
 * socket - UnsentBytes - Carrier - (TLS) - (WebSocket) - Framer
 *        - PacketDecoder - Gate - SendWindows - HiveMQ's handlers
 *                           |
 *                         Inbox - Ingest - sync - ack, Relay
 * </pre>
 *
 * <p>HiveMQ decodes packets, connects clients, matches subscriptions and delivers to subscribers.
 * It never acknowledges a PUBLISH and never fires a will, because it acknowledges messages that an
 * extension failed to store, reorders acks and keeps reading without a bound. The gate stores a
 * message, acknowledges it, and only then gives it to HiveMQ's subscribers. This leans on HiveMQ's
 * internal classes, so its version is pinned.
 *
 * <p>A CONNECT reaches HiveMQ only after its Admission, and with the client's name in front of its
 * id, so that each client has sessions of its own. Until then the connection's memory is counted in
 * the Lobby, and not in the byte budget.
 *
 * <p>One event loop owns every connection, session and HiveMQ structure, so nothing here has a
 * lock. Only TLS handshakes, slow passwords, the decoding of a large payload and the commit run
 * elsewhere.
 */
package io.headwater.mqtt;
