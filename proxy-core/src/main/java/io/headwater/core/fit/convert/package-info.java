/**
 * Converts one value to a column's number or time type, exactly, or throws a {@code Misfit} that
 * says why not. A time that has two readings is a misfit. All is immutable, and runs on the thread
 * that fits the row.
 */
package io.headwater.core.fit.convert;
