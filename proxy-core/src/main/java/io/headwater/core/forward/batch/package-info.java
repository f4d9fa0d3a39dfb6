/**
 * Reads records from the queue and makes batches of rows, on the forwarder's worker. Every sequence
 * in a batch's range is a row, a dead letter, or a record that the batch passes over.
 */
package io.headwater.core.forward.batch;
