/**
 * The embedded destination: DuckDB in the data directory. One writer thread changes the directory,
 * in the order that {@code LocalStore} gives; queries have threads and sessions of their own. The
 * files beside the database are aids: with any of them gone, no row is lost or deleted early.
 */
package io.headwater.local;
