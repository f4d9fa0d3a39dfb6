/**
 * The SQL that creates a table and grants it to the gateway, and the port through which {@code
 * table apply} runs it. Each type of destination brings its {@link
 * io.headwater.core.ddl.SqlDialect}, and a cloud its {@link io.headwater.core.ddl.TableAdmin}. All
 * else here is immutable, so any thread may use it. A sender's field name reaches the SQL only in
 * quotes, unless it is a plain word.
 */
package io.headwater.core.ddl;
