package io.headwater.storage.format;

import io.headwater.core.model.TableName;

/**
 * The records of one table and one set of {@link Recipients} in a segment. The segment has every
 * sequence from the first to the last, though some may belong to the table's other extents.
 *
 * @param bytes their size before compression
 */
public record Extent(
    long segment, TableName table, long first, long last, long bytes, Recipients recipients) {}
