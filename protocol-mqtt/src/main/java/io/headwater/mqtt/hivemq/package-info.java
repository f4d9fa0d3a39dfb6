/**
 * Embedded HiveMQ, which decodes packets, connects clients, matches subscriptions and delivers to
 * subscribers, all on the broker's event loop. This package leans on HiveMQ's internal classes, so
 * its version is pinned. Other packages use only its packet classes.
 *
 * <p>HiveMQ is assembled by hand because its retained store and its subscriber queues are rebound
 * to ones that are bounded in bytes, for which its builder has no hook. Its own start-up would also
 * take over logging and the uncaught-exception handler, unpack native code into the temp directory,
 * report usage, and carry on when a port is busy.
 *
 * <p>HiveMQ never acknowledges a PUBLISH and never fires a will here: it would acknowledge messages
 * that an extension failed to store, reorder acks and keep reading without a bound.
 */
package io.headwater.mqtt.hivemq;
