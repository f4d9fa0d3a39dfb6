/**
 * How tables are laid out in DuckDB, which stored databases depend on. The table {@code a.b.c} is
 * the table {@code c} in the schema {@code "a.b"}, which avoids DuckDB's reserved catalog names. A
 * column's comment says what it holds, where its name does not. The classes run on their caller's
 * thread.
 */
package io.headwater.local.table;
