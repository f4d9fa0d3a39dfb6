package io.headwater.storage;

import io.headwater.core.model.TableName;

/** The names of the store's column families. */
final class ColumnFamily {
  /** Ledgers, side state, the destinations and the segment index. */
  static final String META = "default";

  static final String DEAD_LETTERS = "dead-letters";
  static final String RECORDS = "records";
  static final String FORMAT_1_PREFIX = "table:";

  private ColumnFamily() {}

  /** The family that held a table's records in store format 1. */
  static String format1(TableName table) {
    return FORMAT_1_PREFIX + table;
  }
}
