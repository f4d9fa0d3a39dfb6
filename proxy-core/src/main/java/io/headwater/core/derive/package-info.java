/**
 * Derived tables: windows and deadbands over another table's queue. One thread runs them all, and
 * may block.
 *
 * <p>Each has a cursor in its source, and works ahead of that cursor in memory. One commit then
 * holds the new rows, the changed state and the cursor. So memory can be dropped at any time, by a
 * crash or after a failed write: the stored state and the records after the cursor give it back.
 */
package io.headwater.core.derive;
