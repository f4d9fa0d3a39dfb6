package io.headwater.core.destination;

/**
 * What never changes about a destination.
 *
 * @param encoding how it wants the types that JSON lacks
 * @param maxBatchBytes the most bytes of rows in one batch. A larger row becomes a dead letter.
 * @param namesRejectedRows whether a stream's answer can name the rows that it rejected. If not,
 *     the forwarder keeps no records for that while their batch is in flight.
 * @param isOverUplink whether rows reach it over the uplink, whose speed then sizes the batches
 */
public record DestinationTraits(
    RowEncoding encoding, int maxBatchBytes, boolean namesRejectedRows, boolean isOverUplink) {}
