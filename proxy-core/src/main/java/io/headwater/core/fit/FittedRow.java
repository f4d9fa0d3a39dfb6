package io.headwater.core.fit;

import io.headwater.core.destination.Row;

/**
 * A row that is ready for its table.
 *
 * @param droppedFields how many of its fields the route dropped because the table lacks them
 * @param leavesMisfits whether the row still has misfits, for the rescue column or the destination
 */
public record FittedRow(Row row, int droppedFields, boolean leavesMisfits) {}
