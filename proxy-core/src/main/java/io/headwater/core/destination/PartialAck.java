package io.headwater.core.destination;

/**
 * The first rows of a batch, which the destination confirmed ahead of the rest.
 *
 * @param firstSequence the {@link Row#sequence} of the batch's first row
 * @param lastSequence the sequence of the last row that is confirmed
 * @param rows how many are confirmed: at least one, and not all
 */
public record PartialAck(long firstSequence, long lastSequence, int rows) {}
