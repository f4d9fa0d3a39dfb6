/**
 * The port through which rows leave the gateway: {@code Destination}, its {@code TableStream}s, and
 * what they answer. The forwarder calls it on an event loop, so only a close may block.
 */
package io.headwater.core.destination;
