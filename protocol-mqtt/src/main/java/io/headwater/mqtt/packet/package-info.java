/**
 * MQTT's packets: their byte layout, their framing, and the reasons that a DISCONNECT gives. A
 * length that a sender claims allocates nothing. The caller's event loop runs all of it.
 */
package io.headwater.mqtt.packet;
