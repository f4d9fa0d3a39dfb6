package io.headwater.core.derive;

import io.headwater.core.shape.UnfitException;

/** Turns a source's rows into a derived table's, with the help of a {@link SeriesState}. */
interface Derivation {
  /** Takes the source's next row. If it throws, nothing has changed. */
  void add(SourceRow row) throws UnfitException;

  /** Removes the entry that has gone unused for longest, in a way that loses no row. */
  void evict();

  /** Gives one row that time has made due, and returns false if there is none. */
  default boolean closeOne(long nowNanos) {
    return false;
  }
}
