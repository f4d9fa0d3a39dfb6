package io.headwater.core.queue;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The durable queue. Any thread may call it; the methods that touch the disk say so. */
public interface RecordQueue {
  /** The result of a write that queued no record. */
  long NO_SEQUENCE = -1;

  /**
   * Checks that there is room for more records, before they are written.
   *
   * @throws Refusal if there is none for this table and sender, or the disk is failing
   */
  void admit(TableName table, Envelope envelope, long bytes) throws Refusal;

  /** Like {@link #admit}, for a dead letter. */
  void admitDeadLetter(@Nullable TableName table, Sender sender, long bytes) throws Refusal;

  /** Whether an optional dead letter would leave room for the dead letters that must be kept. */
  boolean hasSpareRoomForDeadLetter(Sender sender, long bytes);

  /**
   * Whether rejected records may become dead letters. False only when dead letters are past their
   * share and the quota is nearly spent.
   */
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

  /** An upper bound on the numbers of all stored dead letters. */
  long lastDeadLetter() throws IOException;

  /** Reads all side state in a namespace. Blocks. The namespace's writer bounds its size. */
  Map<String, byte[]> state(String namespace) throws IOException;

  /** The key that stands for a destination in a {@link Routing}. */
  String destinationKey(String destination);

  /** Like {@link #destinationKey}, for a name that may be {@link Routing#NO_DESTINATION}. */
  default String routingKey(String name) {
    return name.equals(Routing.NO_DESTINATION) ? name : destinationKey(name);
  }

  /** The table that each derived table reads. See {@link DerivedCursors}. */
  default Map<TableName, TableName> derivedSources() {
    return Collections.emptyMap();
  }

  /** A destination's durable progress with every table, except empty ones that are long idle. */
  List<TableProgress> progress(String destination);

  TableProgress progress(String destination, TableName table);

  /** The present priorities, which also apply to records that were queued earlier. */
  default Priorities priorities() {
    return Priorities.NONE;
  }

  /**
   * Divides a destination's waiting records in a table by priority, without reading them.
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
