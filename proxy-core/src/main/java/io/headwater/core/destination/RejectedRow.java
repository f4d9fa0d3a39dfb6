package io.headwater.core.destination;

/**
 * A row that the destination refused by name.
 *
 * @param index its place in its batch, from 0
 */
public record RejectedRow(int index, String reason) {}
