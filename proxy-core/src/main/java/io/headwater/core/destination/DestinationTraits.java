package io.headwater.core.destination;

import org.jspecify.annotations.Nullable;

/**
 * What never changes about a destination.
 *
 * @param maxBatchBytes the most bytes of rows in one batch. A larger row becomes a dead letter.
 * @param namesRejectedRows whether a stream's answer can name the rows that it rejected. If not,
 *     the forwarder keeps no records for that while their batch is in flight.
 * @param isOverUplink whether rows reach it over the uplink, whose speed then sizes the batches
 * @param timeColumn the column in which it wants the time of each event, if any
 */
public record DestinationTraits(
    int maxBatchBytes,
    boolean namesRejectedRows,
    boolean isOverUplink,
    @Nullable String timeColumn) {}
