package io.headwater.storage.commit;

import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SequenceRange;
import io.headwater.storage.database.RejectedWriteException;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.database.TableReader;
import io.headwater.storage.disk.CompressionSampler;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.RunReader;
import io.headwater.storage.format.RunWriter;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.format.StoredDeadLetter;
import io.headwater.storage.format.StoredState;
import io.headwater.storage.ledger.DeadLetterShares;
import io.headwater.storage.ledger.DestinationAccount;
import io.headwater.storage.ledger.DestinationSlots;
import io.headwater.storage.ledger.Ledger;
import io.headwater.storage.ledger.Ledgers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** Turns changes into one RocksDB batch and the drafts of the ledgers that they touch. */
final class CommitBatch implements AutoCloseable {
  private final RocksDatabase database;
  private final Ledgers ledgers;
  private final DestinationSlots slots;
  private final DeadLetterShares shares;
  private final CompressionSampler sampler;
  private final WriteBatch batch = new WriteBatch();
  private final Map<String, Ledger> drafts = new HashMap<>();
  private final List<Ledger> recalled = new ArrayList<>(0);
  private final Map<TableName, RunWriter> openRuns = new HashMap<>();
  private final List<RunWriter> runs = new ArrayList<>();
  private final List<Runnable> afterSync = new ArrayList<>();
  private long lastDeadLetter;

  CommitBatch(
      RocksDatabase database,
      Ledgers ledgers,
      DestinationSlots slots,
      DeadLetterShares shares,
      CompressionSampler sampler) {
    this.sampler = sampler;
    this.database = database;
    this.ledgers = ledgers;
    this.slots = slots;
    this.shares = shares;
    this.lastDeadLetter = shares.lastNumber();
  }

  /** Stages the writes, and returns the sequence of the first record that each queues. */
  long[] stage(List<List<Change>> writes) throws IOException, RocksDBException {
    long[] firstSequences = new long[writes.size()];
    try {
      for (int i = 0; i < firstSequences.length; i++) {
        firstSequences[i] = stageOne(writes.get(i));
      }
    } catch (RuntimeException e) {
      throw new RejectedWriteException(e);
    }
    return firstSequences;
  }

  /** Completes the batch with the ledgers and the runs, which go into the segment open now. */
  WriteBatch finish() throws RocksDBException {
    if (database.reserveLog() == null) {
      database.index().saveIn(batch);
    }
    long segment = database.index().openSegment();
    ColumnFamilyHandle records = database.handle(ColumnFamily.RECORDS);
    for (RunWriter run : runs) {
      byte[] key = run.key(segment);
      byte[] value = run.value(segment);
      batch.put(records, key, value);
      sampler.offer(key, value);
    }
    for (Ledger draft : drafts.values()) {
      draft.slots().forEach(slot -> draft.account(slot).catchUp(draft.lastSequence()));
      batch.put(StoreKeys.ledger(draft.table()), draft.finish());
    }
    return batch;
  }

  /** Makes the commit visible to readers. Call it only after the commit's sync. */
  void publish() {
    afterSync.forEach(Runnable::run);
    shares.setLastNumber(lastDeadLetter);
    ledgers.publish(drafts.values(), recalled);
  }

  /** The tables that got new records. */
  Set<TableName> appended() {
    return openRuns.keySet();
  }

  @Override
  public void close() {
    batch.close();
  }

  private long stageOne(List<Change> changes) throws IOException, RocksDBException {
    long first = RecordQueue.NO_SEQUENCE;
    for (Change change : changes) {
      if (change instanceof Change.Enqueue enqueue) {
        long sequence = enqueue(enqueue);
        first = first == RecordQueue.NO_SEQUENCE ? sequence : first;
      } else if (change instanceof Change.AddDeadLetter keep) {
        keep(keep.letter());
      } else if (change instanceof Change.Drop drop) {
        drop(drop);
      } else if (change instanceof Change.SetState state) {
        setState(state);
      } else if (change instanceof Change.Deliver deliver) {
        deliver(deliver);
      } else if (change instanceof Change.Discard discard) {
        int slot = slots.slotOf(discard.destination());
        long own = settle(slot, discard.table(), discard.range(), discard.others(), true);
        draft(discard.table()).account(slot).addDiscarded(discard.reason(), own);
      } else if (change instanceof Change.ReplayDeadLetter replay) {
        removeDeadLetter(replay.filed()).addAccepted(-1);
      } else if (change instanceof Change.PurgeDeadLetter purge) {
        removeDeadLetter(purge.filed()).addDiscarded(DiscardReason.PURGED, 1);
      } else if (change instanceof Change.Withdraw withdraw) {
        int slot = slots.slotOf(withdraw.destination());
        long own = settle(slot, withdraw.table(), withdraw.range(), withdraw.others(), true);
        draft(withdraw.table()).account(slot).addAccepted(-own);
      } else {
        throw new IllegalArgumentException("unknown change " + change.getClass());
      }
    }
    return first;
  }

  private long enqueue(Change.Enqueue enqueue) throws IOException, RocksDBException {
    TableName table = enqueue.table();
    RecordGroup group = enqueue.group();
    Ledger draft = draft(table);
    RunWriter run = openRuns.get(table);
    if (run == null) {
      draft.claimIfEmpty(group.envelope().sender());
    }
    long first = draft.enqueue(group.count(), enqueue.bytes());
    Routing routing = group.envelope().routing();
    if (!routing.destinations().isEmpty()) {
      List<Integer> targets = targets(table, routing);
      draft.slots().stream()
          .filter(slot -> !targets.contains(slot))
          .forEach(slot -> draft.account(slot).addAccepted(-group.count()));
    }
    if (run == null || run.isFull()) {
      run = new RunWriter(table, first);
      openRuns.put(table, run);
      runs.add(run);
    }
    run.add(group);
    afterSync.add(() -> database.index().append(enqueue, first));
    return first;
  }

  private List<Integer> targets(@Nullable TableName table, Routing routing) {
    List<Integer> targets = slots.of(table, routing);
    if (targets.isEmpty()) {
      throw new IllegalArgumentException(
          "a record is for no destination: " + routing.destinations());
    }
    return targets;
  }

  /** The slots that count a message which is not queued. With no table, none is derived from it. */
  private List<Integer> unqueuedUnder(@Nullable TableName table, Routing routing) {
    return table == null && routing.destinations().contains(Routing.NO_DESTINATION)
        ? slots.of(table).subList(0, 1)
        : targets(table, routing);
  }

  private void keep(DeadLetter letter) throws IOException, RocksDBException {
    int slot = unqueuedUnder(letter.table(), letter.envelope().routing()).get(0);
    draft(letter.table()).claimIfEmpty(letter.envelope().sender());
    draft(letter.table()).account(slot).addAccepted(1);
    putDeadLetter(slot, letter);
  }

  private void drop(Change.Drop drop) throws IOException, RocksDBException {
    for (int slot : unqueuedUnder(drop.table(), drop.routing())) {
      DestinationAccount account = draft(drop.table()).account(slot);
      account.addAccepted(drop.records());
      account.addDiscarded(DiscardReason.QUEUE_FULL, drop.records());
    }
  }

  private void setState(Change.SetState state) throws RocksDBException {
    byte[] key = StoreKeys.state(state.namespace(), state.key());
    byte[] value = state.value();
    if (value == null) {
      batch.delete(key);
    } else {
      batch.put(key, new StoredState(state.namespace(), state.key(), value).encode());
    }
  }

  private void deliver(Change.Deliver deliver) throws IOException, RocksDBException {
    int slot = slots.slotOf(deliver.destination());
    DestinationAccount account = draft(deliver.table()).account(slot);
    long rejected = 0;
    for (DeadLetter letter : deliver.rejected()) {
      if (!account.hasPassed(letter.envelope(), letter.sequence())) {
        putDeadLetter(slot, letter);
        rejected++;
      }
    }
    // Lanes never send the same record, except for a probe: one record sent out of turn.
    boolean mayBeProbe = deliver.range().size() == 1;
    long own =
        deliver.routes().isEmpty()
            ? settle(slot, deliver.table(), deliver.range(), deliver.others(), mayBeProbe)
            : settleAhead(slot, deliver);
    account.addDelivered(own - rejected);
  }

  private void putDeadLetter(int slot, DeadLetter letter) throws IOException, RocksDBException {
    long number = ++lastDeadLetter;
    byte[] value = new StoredDeadLetter(number, slot, letter).encode();
    byte[] key = StoreKeys.number(number);
    batch.put(database.handle(ColumnFamily.DEAD_LETTERS), key, value);
    sampler.offer(key, value);
    draft(letter.table()).account(slot).addDeadLetters(1, value.length);
    int storedBytes = value.length;
    afterSync.add(() -> shares.add(letter, storedBytes));
  }

  private DestinationAccount removeDeadLetter(FiledDeadLetter filed)
      throws IOException, RocksDBException {
    byte[] key = StoreKeys.number(filed.number());
    int storedBytes = database.sizeOf(ColumnFamily.DEAD_LETTERS, key);
    if (storedBytes == RocksDB.NOT_FOUND) {
      throw new IllegalArgumentException("there is no dead letter " + filed.number());
    }
    batch.delete(database.handle(ColumnFamily.DEAD_LETTERS), key);
    DeadLetter letter = filed.letter();
    DestinationAccount account = draft(letter.table()).account(slots.slotOf(filed.destination()));
    account.addDeadLetters(-1, -storedBytes);
    afterSync.add(() -> shares.add(letter, -storedBytes));
    return account;
  }

  /**
   * Settles a range, and returns how many newly settled records were for this destination.
   *
   * @param mayBeOvertaken whether a record of the range may have gone ahead since it was counted
   */
  private long settle(
      int slot, TableName table, SequenceRange range, long claimedOthers, boolean mayBeOvertaken)
      throws IOException, RocksDBException {
    Ledger draft = draftWith(table, range);
    DestinationAccount account = draft.account(slot);
    boolean isInDoubt = mayBeOvertaken && account.isAnyAhead(account.ahead().keySet(), range);
    long others = isInDoubt ? Change.Discard.UNKNOWN : claimedOthers;
    // A clear or a drop may have settled a part of the range since claimedOthers was counted.
    if (others > 0) {
      long unsettled = draft.unsettled(range.first(), range.last(), one -> one == slot);
      if (others == Change.Discard.UNKNOWN || unsettled < range.size()) {
        long most = account.others(draft.lastSequence());
        others =
            most == 0 || unsettled == 0
                ? 0
                : Math.min(most, unsettled - countOwn(slot, table, range, Set.of()));
      }
    }
    return account.settleOwn(range, others, draft.lastSequence());
  }

  /** Moves some routes past a range, and returns how many of their records that newly settles. */
  private long settleAhead(int slot, Change.Deliver deliver) throws IOException, RocksDBException {
    SequenceRange range = deliver.range();
    Ledger draft = draftWith(deliver.table(), range);
    DestinationAccount account = draft.account(slot);
    long unsettled = draft.unsettled(range.first(), range.last(), one -> one == slot);
    long own = range.size() - deliver.others();
    if (unsettled < range.size() || account.isAnyAhead(deliver.routes(), range)) {
      own = unsettled == 0 ? 0 : countOwn(slot, deliver.table(), range, deliver.routes());
    }
    account.moveAhead(deliver.routes(), range.last());
    return own;
  }

  private Ledger draftWith(TableName table, SequenceRange range)
      throws IOException, RocksDBException {
    Ledger draft = draft(table);
    if (range.last() > draft.lastSequence()) {
      throw new IllegalArgumentException(table + " has no record " + range.last() + " to settle");
    }
    return draft;
  }

  /** Counts a range's records that a destination waits for. Empty {@code routes} means all. */
  private long countOwn(int slot, TableName table, SequenceRange range, Set<String> routes)
      throws IOException, RocksDBException {
    Ledger draft = draft(table);
    AtomicLong own = new AtomicLong();
    Consumer<QueuedRecord> count =
        record -> {
          if (draft.waitsFor(slot, record)
              && (routes.isEmpty() || routes.contains(record.envelope().routing().route()))) {
            own.incrementAndGet();
          }
        };
    new TableReader(database, ledgers, table, RunReader.Visitor.upTo(range.last(), count))
        .read(draft.account(slot).settled().nextMissing(range.first()));
    return own.get();
  }

  private Ledger draft(@Nullable TableName table) throws IOException, RocksDBException {
    Ledger draft = drafts.get(StoreKeys.nameOrEmpty(table));
    if (draft == null) {
      draft = latest(table).draft(slots.of(table));
      drafts.put(StoreKeys.nameOrEmpty(table), draft);
    }
    return draft;
  }

  private Ledger latest(@Nullable TableName table) throws IOException, RocksDBException {
    boolean mayBeOnDisk = ledgers.mayHaveForgotten(table);
    byte[] stored = mayBeOnDisk ? database.get(ColumnFamily.META, StoreKeys.ledger(table)) : null;
    if (stored == null) {
      return ledgers.get(table);
    }
    Ledger forgotten = Ledger.decode(stored).draft(slots.of(table));
    recalled.add(forgotten);
    return forgotten;
  }
}
