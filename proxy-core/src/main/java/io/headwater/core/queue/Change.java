package io.headwater.core.queue;

import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One part of an atomic write to the queue. */
public sealed interface Change {
  /** The bytes that the change adds to the queue, roughly. */
  default long bytes() {
    return 0;
  }

  /** The number of records that the change takes from a sender. */
  default int incomingRecords() {
    return 0;
  }

  /** Adds records to the end of a table. */
  record Enqueue(TableName table, RecordGroup group) implements Change {
    @Override
    public long bytes() {
      return group.payloads().length + group.envelope().bytes();
    }

    @Override
    public int incomingRecords() {
      return group.count();
    }
  }

  /** Keeps a message that could not be queued. It is filed once, under its first destination. */
  record AddDeadLetter(DeadLetter letter) implements Change {
    @Override
    public long bytes() {
      return letter.bytes();
    }

    @Override
    public int incomingRecords() {
      return 1;
    }
  }

  /** Counts records that were accepted and dropped because the queue was full. */
  record Drop(@Nullable TableName table, Routing routing, int records) implements Change {}

  /** Sets side state, such as a producer's sequence, or removes it if the value is null. */
  record SetState(String namespace, String key, byte @Nullable [] value) implements Change {}

  /**
   * Moves a destination past a range of records. Settled records are left as they are.
   *
   * @param others how many records the destination passed over: those only for other destinations,
   *     those that went ahead, and those of other routes
   * @param rejected the records in the range that become dead letters; the rest are delivered
   * @param routes empty for all. Otherwise only these routes move, ahead of the others, and none of
   *     their records before the range may still wait.
   */
  record Deliver(
      String destination,
      TableName table,
      SequenceRange range,
      long others,
      List<DeadLetter> rejected,
      Set<String> routes)
      implements Change {
    @Override
    public long bytes() {
      return rejected.stream().mapToLong(DeadLetter::bytes).sum();
    }
  }

  /** Discards and counts the records in a range that a destination has not settled. */
  record Discard(
      String destination, TableName table, SequenceRange range, long others, DiscardReason reason)
      implements Change {
    /** A value of {@code others} that has the queue count them, as far as it can read them. */
    public static final long UNKNOWN = Long.MAX_VALUE;
  }

  /** Removes and uncounts a dead letter, whose records the same write queues again. */
  record ReplayDeadLetter(FiledDeadLetter filed) implements Change {}

  /** Removes a dead letter, and counts it as discarded. */
  record PurgeDeadLetter(FiledDeadLetter filed) implements Change {}

  /** Takes a range of records out of a table, because the same write queues them in another. */
  record Withdraw(
      String destination, TableName table, SequenceRange range, long others, TableName movedTo)
      implements Change {}
}
