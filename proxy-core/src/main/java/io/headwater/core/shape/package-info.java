/**
 * Makes a queued record into a row, by its route's pick, drop, rename, flatten, lookup, compute and
 * other added columns.
 *
 * <p>Any thread may shape; only storing routes blocks. A removed route's last definition stays in
 * the store for its backlog. A dropped field reaches no destination, not even in a dead letter's
 * row, and no field silently takes another's column.
 */
package io.headwater.core.shape;
