/**
 * Reads the records of one partition of a Produce request, in formats 0 to 2 and any codec.
 *
 * <p>Memory follows the bytes that are really there, never a count or length that a sender claims,
 * and one allowance bounds a whole request. One thread reads a batch: the connection's event loop
 * for a small plain one, and the decode worker for any other.
 */
package io.headwater.kafka.batch;
