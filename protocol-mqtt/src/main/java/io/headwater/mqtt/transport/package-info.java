/**
 * The layers between a socket and MQTT's packets: TLS, WebSocket and the bound on unsent bytes.
 * They run on the broker's event loop. None closes the socket: each reports a close reason, so that
 * the messages which came before it are answered first.
 */
package io.headwater.mqtt.transport;
