/**
 * Moves records from the queue to one destination.
 *
 * <p>All state here belongs to the {@code Forwarder} verticle's event loop. Reading the queue runs
 * on one worker thread, and every future from a destination or the queue hops back to the loop.
 *
 * <p>A stream is disposable: after any failure its lane starts again from the first unconfirmed
 * record. The cursor moves on the destination's word alone. No deadline uses the wall clock.
 */
package io.headwater.core.forward;
