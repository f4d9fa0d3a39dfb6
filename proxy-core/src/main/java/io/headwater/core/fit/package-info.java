/**
 * Makes a queued record into a row that its table takes, on whichever thread reads the queue.
 *
 * <p>A row is read once, as a stream of tokens, and only the bytes that must change are replaced.
 * No number passes through a double. What cannot be converted without loss is left for the table's
 * rescue column, or else makes the row unfit.
 */
package io.headwater.core.fit;
