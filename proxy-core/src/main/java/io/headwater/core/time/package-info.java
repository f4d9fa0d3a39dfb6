/**
 * The ways in which senders write times: units, patterns, ISO 8601 and the names of zones.
 *
 * <p>These classes say what a text or a number can mean. Choosing between two meanings, and
 * refusing to, is the job of {@code core.fit}. All are immutable, so any thread may use them.
 */
package io.headwater.core.time;
