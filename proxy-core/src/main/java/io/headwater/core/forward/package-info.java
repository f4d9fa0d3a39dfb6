/**
 * Moves records from the queue to one destination. {@code Forwarder} has a {@code Lane} for each
 * table, and the packages below this one decide what a lane may do next. All state belongs to the
 * forwarder's event loop. Reading the queue runs on one worker thread, and every future from a
 * destination or the queue hops back to the loop.
 *
 * <p>A stream is disposable: after any failure its lane starts again from the first unconfirmed
 * record. A lane never gives up; its attempts only get rarer, the more each one costs. The cursor
 * moves only on the destination's ack. No deadline uses the wall clock.
 */
package io.headwater.core.forward;
