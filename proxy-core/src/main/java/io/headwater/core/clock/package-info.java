/**
 * Time, as the rest of the core is given it, so that a test can run a year in minutes.
 *
 * <p>{@code MachineClock} stamps receipts and measures periods. {@code Scheduler} adds timers and a
 * thread to run them on. No deadline uses the wall clock.
 */
package io.headwater.core.clock;
