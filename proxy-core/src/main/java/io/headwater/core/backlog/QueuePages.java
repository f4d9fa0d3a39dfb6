package io.headwater.core.backlog;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.text.Sizes;

/** The size of a page, and the check of a table, that the operations on the queue share. */
final class QueuePages {
  static final int MAX_RECORDS = 5000;
  static final long MAX_BYTES = 512L * Sizes.KB;

  private QueuePages() {}

  /** Checks that a table may exist. A full queue is no obstacle to what replaces its own bytes. */
  static void requireTable(RecordQueue queue, TableName table, Envelope envelope) throws Refusal {
    try {
      queue.admit(table, envelope, 0);
    } catch (Refusal why) {
      if (why.kind() != Refusal.Kind.FULL) {
        throw why;
      }
    }
  }
}
