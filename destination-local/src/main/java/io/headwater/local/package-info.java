/**
 * The embedded destination: DuckDB in the data directory.
 *
 * <p>The table {@code a.b.c} is the table {@code c} in the schema {@code "a.b"} of one database
 * file, which avoids DuckDB's reserved catalog names. Each column's comment holds the key that it
 * stores. One thread writes, a batch in a transaction; queries have threads and connections of
 * their own.
 */
package io.headwater.local;
