package io.headwater.core.queue;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The durable queue. Any thread may call it; the methods that touch the disk say so. */
public interface RecordQueue {
  /** Stands for a sequence where a write queued no record. */
  long NO_SEQUENCE = -1;

  /**
   * Checks that there is room for more records, before they are written.
   *
   * @throws Refusal if there is none for this table and sender, or the disk is failing
   */
  void admit(TableName table, Envelope envelope, long bytes) throws Refusal;

  /** Like {@link #admit}, for a dead letter. */
  void admitDeadLetter(@Nullable TableName table, Sender sender, long bytes) throws Refusal;

  /** Whether a dead letter that may be dropped would leave room for those that may not. */
  boolean hasSpareRoomForDeadLetter(Sender sender, long bytes);

  /** False only when dead letters are past their share and the quota is all but spent. */
  boolean hasRoomForRejections();

  /** Why a sender was lately refused for want of room, or null. */
  @Nullable String pushback();

  /**
   * Writes all the changes or none. Writes take effect, and their futures complete, in the order of
   * the calls. The future completes on the writer's thread, which a callback must not hold up.
   *
   * <p>It succeeds only after the sync, with the sequence of the first record that it queued. It
   * fails with a {@link Refusal}; then every write that was waiting behind it fails too.
   */
  CompletableFuture<Long> write(List<Change> changes);

  /** Like {@link #write}, but blocks until the sync. An empty list writes nothing. */
  default void writeAndWait(List<Change> changes) throws Refusal {
    try {
      if (!changes.isEmpty()) {
        write(changes).join();
      }
    } catch (CompletionException e) {
      throw Refusal.from(e);
    }
  }

  /** Like {@link #write}, but its records may wait for others to share their sync. */
  CompletableFuture<Long> writeForSender(List<Change> changes);

  /**
   * Reads a table's durable records in order, from a sequence on. Blocks. Stops at either limit,
   * but returns at least one record if there is any. Records that the disk lost leave a gap, and so
   * may those that every destination has settled. One that nobody waits for may come back empty,
   * and for no destination.
   */
  List<QueuedRecord> read(TableName table, long fromSequence, int maxRecords, long maxBytes)
      throws IOException;

  /** Reads the dead letters after a number, oldest first, with {@link #read}'s limits. Blocks. */
  List<FiledDeadLetter> deadLetters(long afterNumber, int maxDeadLetters, long maxBytes)
      throws IOException;

  /** A number that no dead letter's is above. */
  long lastDeadLetter() throws IOException;

  /** Reads all side state in a namespace. Blocks. Whoever writes it also bounds it. */
  Map<String, byte[]> state(String namespace) throws IOException;

  /** What stands for a destination in a {@link Routing}. */
  String destinationKey(String destination);

  /** A destination's durable progress with every table, but for long idle, empty ones. */
  List<TableProgress> progress(String destination);

  /** A destination's durable progress with one table. */
  TableProgress progress(String destination, TableName table);

  /** The priorities that hold now, also for records that were queued under others. */
  default Priorities priorities() {
    return Priorities.NONE;
  }

  /**
   * Divides what a destination waits for in a table by priority, without reading a record.
   *
   * @param highFrom the caller knows that no high record before this sequence waits
   * @return null if no index has their routes, as for records of store format 1
   */
  default @Nullable PriorityMix mix(
      String destination, TableProgress progress, Priorities priorities, long highFrom) {
    return null;
  }

  /**
   * Calls the listener on the writer's thread, after each commit that added to a table. When the
   * priorities change it is called for every table, on the thread that changed them.
   */
  void onAppend(Consumer<TableName> listener);
}
