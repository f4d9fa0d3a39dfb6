/**
 * Opens DuckDB, runs statements and tells its errors apart, and reads and writes the files beside
 * it. Any thread may open a session, and then uses it alone. After a failure the writer closes
 * every session, which is how DuckDB recovers.
 */
package io.headwater.local.sql;
