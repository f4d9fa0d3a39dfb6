package io.headwater.storage.format;

import io.headwater.core.model.TableName;

/** The names of the store's column families. */
public final class ColumnFamily {
  /** Ledgers, side state, the destinations and the segment index. */
  public static final String META = "default";

  public static final String DEAD_LETTERS = "dead-letters";
  public static final String RECORDS = "records";
  public static final String FORMAT_1_PREFIX = "table:";

  private ColumnFamily() {}

  /** The family that held a table's records in store format 1. */
  public static String format1(TableName table) {
    return FORMAT_1_PREFIX + table;
  }
}
