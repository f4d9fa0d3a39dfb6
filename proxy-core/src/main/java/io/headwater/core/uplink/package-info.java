/**
 * Counts a destination's bytes on the uplink, and says how many more its monthly budget allows.
 *
 * <p>A month is a calendar month in UTC. The allowance grows with time that is known to have
 * passed, and never with a step of the wall clock. {@code UplinkAccount} guards all the state with
 * its lock, so any thread may call it, and keeps a copy in the queue's side state.
 */
package io.headwater.core.uplink;
