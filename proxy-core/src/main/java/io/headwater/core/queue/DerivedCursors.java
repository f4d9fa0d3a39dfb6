package io.headwater.core.queue;

import io.headwater.core.model.TableName;
import java.io.IOException;
import java.util.Map;

/**
 * The cursors of derived tables. To the queue, each is a destination of one table, and goes by the
 * derived table's name. Unlike destinations, they can come and go while the queue is open.
 */
public interface DerivedCursors {
  /** The table that each derived table reads. */
  Map<TableName, TableName> sources();

  /** Gives a table that has none a cursor, behind its source's present records. Blocks. */
  void add(TableName table, TableName source) throws IOException;

  /**
   * Removes a cursor. It may still wait for records that also go to a destination, since a busy
   * source always has new ones. Blocks.
   *
   * @return false if it stays, because it has dead letters, or records that no destination gets
   */
  boolean remove(TableName table) throws IOException;
}
