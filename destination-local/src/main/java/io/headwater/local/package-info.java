/**
 * The embedded destination: DuckDB in the data directory.
 *
 * <p>The table {@code a.b.c} is the table {@code c} in the schema {@code "a.b"} of one database
 * file, which avoids DuckDB's reserved catalog names. A column's comment says what it holds, where
 * its name does not. One thread writes, a batch and its {@code ProgressTable} row in a transaction;
 * queries have threads and connections of their own. No stored value is ever converted.
 *
 * <p>Rows are only appended, and deleted from a table's start, so a row's age goes by its position
 * and is kept outside the database ({@code RowAges}). Every change but an insert or the pruning of
 * the progress is followed by a checkpoint before the next insert (or the log is marked as mixed),
 * which lets {@code LogRepair} keep the commits behind damage. {@code LocalStore} orders all of it.
 * The files beside the database are aids: with any of them gone, no row is lost or deleted early.
 */
package io.headwater.local;
