/**
 * Shares a destination's streams, memory, link and monthly budget among its lanes, on the
 * forwarder's event loop. The bytes in flight follow the link's measured speed, so that acks come
 * within their timeout. The budget never holds high records or health rows.
 */
package io.headwater.core.forward.pacing;
