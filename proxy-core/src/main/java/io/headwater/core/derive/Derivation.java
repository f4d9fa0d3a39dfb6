package io.headwater.core.derive;

import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.shape.UnfitException;
import org.jspecify.annotations.Nullable;

/** Turns a source's rows into a derived table's, with the help of a {@link SeriesState}. */
interface Derivation {
  /** Takes the rows that are made. */
  interface Output {
    /** With a receipt, that is the window's start, which the clock's history repairs. */
    void addWindow(byte[] json, @Nullable Receipt onUnsetClock);

    /** Takes a source's record as it is. */
    void addCopy(QueuedRecord record);
  }

  /** Takes the source's next row. If it throws, nothing has changed. */
  void add(SourceRow row) throws UnfitException;

  /** Removes the entry that has gone unused for longest, in a way that loses no row. */
  void evict();

  /** Gives one row that time has made due, and returns false if there is none. */
  default boolean closeOne(long nowNanos) {
    return false;
  }
}
