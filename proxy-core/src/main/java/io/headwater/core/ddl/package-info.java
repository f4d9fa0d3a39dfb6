/**
 * Writes the SQL that creates a table and grants it to the gateway. Each type of destination brings
 * its {@link io.headwater.core.ddl.SqlDialect}. Everything here is immutable, so any thread may use
 * it. A sender's field name reaches the SQL only in quotes.
 */
package io.headwater.core.ddl;
