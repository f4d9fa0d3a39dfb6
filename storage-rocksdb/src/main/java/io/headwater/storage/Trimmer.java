package io.headwater.storage;

import io.headwater.core.model.Sizes;
import io.headwater.core.model.TableName;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDBException;

/** Gives back the space of delivered records, on a thread of its own. Idle, it writes nothing. */
final class Trimmer {
  private static final long ROUND_MILLIS = 1000;

  /** Rounds with no commit after which the write-ahead log is flushed, to free it. */
  private static final int QUIET_ROUNDS_TO_FLUSH = 5;

  /** A flushed file can be deleted only once it has left level 0, so trimming goes on a while. */
  private static final int QUIET_ROUNDS_TO_REST = 30;

  /** A log smaller than this is not worth the writes of a flush. */
  private static final long SMALL_WAL_BYTES = 32L * Sizes.KB;

  private final Store store;
  private final Space space;
  private final Writer writer;
  private final Admission admission;

  private final Thread thread = new Thread(this::run, "queue-trimmer");
  private final Semaphore wake = new Semaphore(0);
  private volatile boolean stopping;
  private long writtenAtLastRound;
  private int quietRounds;
  private long mostLetterBytesSinceFlush;

  Trimmer(Store store, Space space, Writer writer, Admission admission) {
    this.store = store;
    this.space = space;
    this.writer = writer;
    this.admission = admission;
  }

  void start() {
    thread.start();
  }

  /** Asks for a round now. */
  void wake() {
    if (wake.availablePermits() == 0) {
      wake.release();
    }
  }

  void stop() throws InterruptedException {
    stopping = true;
    wake.release();
    thread.join();
  }

  private void run() {
    try {
      while (!stopping) {
        try {
          round();
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
          writer.fail(e);
        }
        if (wake.tryAcquire(ROUND_MILLIS, TimeUnit.MILLISECONDS)) {
          wake.drainPermits();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void round() throws IOException {
    admission.logPushback();
    if (writer.fault() != null) {
      quietRounds = 0;
      return;
    }
    space.measureDisk();
    store.ballast().grow(store.ledgers().all().size());
    long written = space.writtenBytes();
    quietRounds =
        written == writtenAtLastRound ? Math.min(quietRounds + 1, QUIET_ROUNDS_TO_REST) : 0;
    writtenAtLastRound = written;
    if (quietRounds == QUIET_ROUNDS_TO_REST) {
      return;
    }
    admission.refresh();
    store.holder().run(this::deleteDeliveredFiles);
    space.measure();
    if (isFlushWorthwhile()) {
      mostLetterBytesSinceFlush = admission.deadLetterBytes();
      store.holder().run(this::flush);
      space.measure();
    }
  }

  /** A flush frees the log, and the space of dead letters that were replayed or purged. */
  private boolean isFlushWorthwhile() {
    long letterBytes = admission.deadLetterBytes();
    mostLetterBytesSinceFlush = Math.max(mostLetterBytesSinceFlush, letterBytes);
    long gain = space.walBytes() + mostLetterBytesSinceFlush - letterBytes;
    if (quietRounds >= QUIET_ROUNDS_TO_FLUSH) {
      return gain > SMALL_WAL_BYTES;
    }
    boolean shortOfRoom = space.roomAfter(0) < space.capacityBytes() / 8;
    return shortOfRoom
        && gain > Math.max(SMALL_WAL_BYTES, Tuning.walBytes(space.capacityBytes()) / 4);
  }

  private void deleteDeliveredFiles(Database database) throws RocksDBException {
    for (Ledger ledger : store.ledgers().all()) {
      ColumnFamilyHandle family = familyOf(ledger, database);
      if (family != null && ledger.floor() > 1) {
        // The end is excluded: a run's key is its last sequence, and the floor is still needed.
        database
            .rocks()
            .deleteFilesInRanges(
                family, List.of(Keys.number(0), Keys.number(ledger.floor())), false);
      }
    }
  }

  private void flush(Database database) throws RocksDBException {
    boolean allDelivered = true;
    for (Ledger ledger : store.ledgers().all()) {
      ColumnFamilyHandle family = familyOf(ledger, database);
      if (ledger.heldRecords() > 0) {
        // A tombstone would overlap this table's whole backlog, and have it rewritten.
        allDelivered = false;
      } else if (family != null
          && database.rocks().getLongProperty(family, "rocksdb.num-entries-active-mem-table") > 0) {
        // The flush then drops the delivered records instead of writing them.
        database.rocks().deleteRange(family, Keys.number(0), Keys.number(ledger.floor()));
      }
    }
    if (allDelivered || space.hasRoomToFlush()) {
      database.flush();
    }
  }

  private static @Nullable ColumnFamilyHandle familyOf(Ledger ledger, Database database) {
    TableName table = ledger.table();
    return table == null ? null : database.family(table);
  }
}
