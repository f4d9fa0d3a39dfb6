/**
 * Keeps the database within {@code retention}, {@code max_size} and its share of the disk, on the
 * writer's thread. Rows are only appended, and deleted from a table's start, so a row's age goes by
 * its position and is kept outside the database. In doubt a row counts as younger.
 */
package io.headwater.local.limits;
