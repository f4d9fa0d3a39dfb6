/**
 * Shares a destination's streams, memory and link among its lanes, on the forwarder's event loop.
 * The bytes in flight follow the link's measured speed, so that acks come within their timeout.
 */
package io.headwater.core.forward.pacing;
