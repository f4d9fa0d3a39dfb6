/**
 * The columns and types of tables, in Databricks' terms. All are immutable, so any thread may use
 * them. Their encoding as bytes is stored in the queue and gives the fingerprints, so it must not
 * change.
 */
package io.headwater.core.schema;
