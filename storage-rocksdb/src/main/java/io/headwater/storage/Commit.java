package io.headwater.storage;

import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.FiledLetter;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SequenceRange;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** Turns changes into one RocksDB batch and the drafts of the ledgers that they touch. */
final class Commit implements AutoCloseable {
  private final Database database;
  private final Ledgers ledgers;
  private final DestinationSlots slots;
  private final AtomicLong lastDeadLetter;
  private final WriteBatch batch = new WriteBatch();
  private final Map<String, Ledger> drafts = new HashMap<>();
  private final Map<TableName, RunWriter> openRuns = new HashMap<>();
  private final List<RunWriter> runs = new ArrayList<>();

  Commit(Database database, Ledgers ledgers, DestinationSlots slots, AtomicLong lastDeadLetter) {
    this.database = database;
    this.ledgers = ledgers;
    this.slots = slots;
    this.lastDeadLetter = lastDeadLetter;
  }

  /** Stages one write, and returns the sequence of the first record that it queues. */
  long stage(List<Change> changes) throws RocksDBException {
    long first = RecordQueue.NO_SEQUENCE;
    for (Change change : changes) {
      if (change instanceof Change.Enqueue enqueue) {
        long sequence = enqueue(enqueue);
        first = first == RecordQueue.NO_SEQUENCE ? sequence : first;
      } else if (change instanceof Change.Keep keep) {
        keep(keep.letter());
      } else if (change instanceof Change.Drop drop) {
        drop(drop);
      } else if (change instanceof Change.SetState state) {
        setState(state);
      } else if (change instanceof Change.Deliver deliver) {
        deliver(deliver);
      } else if (change instanceof Change.Discard discard) {
        Account account = accountFor(discard.destination(), discard.table(), discard.range());
        account.addDiscarded(
            discard.reason(),
            account.settleOwn(
                discard.range(), discard.others(), draft(discard.table()).lastSequence()));
      } else if (change instanceof Change.Release release) {
        removeDeadLetter(release.filed()).addAccepted(-1);
      } else if (change instanceof Change.Purge purge) {
        removeDeadLetter(purge.filed()).addDiscarded(DiscardReason.PURGED, 1);
      } else if (change instanceof Change.Withdraw withdraw) {
        Account account = accountFor(withdraw.destination(), withdraw.table(), withdraw.range());
        account.addAccepted(
            -account.settleOwn(
                withdraw.range(), withdraw.others(), draft(withdraw.table()).lastSequence()));
      } else {
        throw new IllegalArgumentException("unknown change " + change.getClass());
      }
    }
    return first;
  }

  /** The whole batch, once every write is staged. */
  WriteBatch finish() throws RocksDBException {
    database.createFamilies(appended());
    for (RunWriter run : runs) {
      batch.put(Objects.requireNonNull(database.family(run.table())), run.key(), run.value());
    }
    for (Ledger draft : drafts.values()) {
      slots.all().forEach(slot -> draft.account(slot).catchUp(draft.lastSequence()));
      batch.put(Keys.ledger(draft.table()), draft.encode());
    }
    return batch;
  }

  Collection<Ledger> drafts() {
    return drafts.values();
  }

  /** The tables that got new records. */
  Set<TableName> appended() {
    return openRuns.keySet();
  }

  @Override
  public void close() {
    batch.close();
  }

  private long enqueue(Change.Enqueue enqueue) {
    TableName table = enqueue.table();
    long first = draft(table).enqueue(enqueue.group().count(), enqueue.bytes());
    Routing routing = enqueue.group().envelope().routing();
    if (!routing.destinations().isEmpty()) {
      List<Integer> targets = targets(routing);
      slots.all().stream()
          .filter(slot -> !targets.contains(slot))
          .forEach(slot -> draft(table).account(slot).addAccepted(-enqueue.group().count()));
    }
    RunWriter run = openRuns.get(table);
    if (run == null || run.isFull()) {
      run = new RunWriter(table, first);
      openRuns.put(table, run);
      runs.add(run);
    }
    run.add(enqueue.group());
    return first;
  }

  private List<Integer> targets(Routing routing) {
    List<Integer> targets = slots.of(routing);
    if (targets.isEmpty()) {
      throw new IllegalArgumentException(
          "a record is for no destination: " + routing.destinations());
    }
    return targets;
  }

  private void keep(DeadLetter letter) throws RocksDBException {
    int slot = targets(letter.envelope().routing()).get(0);
    draft(letter.table()).account(slot).addAccepted(1);
    putDeadLetter(slot, letter);
  }

  private void drop(Change.Drop drop) {
    for (int slot : targets(drop.routing())) {
      Account account = draft(drop.table()).account(slot);
      account.addAccepted(drop.records());
      account.addDiscarded(DiscardReason.QUEUE_FULL, drop.records());
    }
  }

  private void setState(Change.SetState state) throws RocksDBException {
    byte[] key = Keys.state(state.namespace(), state.key());
    byte[] value = state.value();
    if (value == null) {
      batch.delete(key);
    } else {
      batch.put(key, new StoredState(state.namespace(), state.key(), value).encode());
    }
  }

  private void deliver(Change.Deliver deliver) throws RocksDBException {
    Account account = accountFor(deliver.destination(), deliver.table(), deliver.range());
    long rejected = 0;
    for (DeadLetter letter : deliver.rejected()) {
      if (!account.settled().contains(letter.sequence())) {
        putDeadLetter(slots.slotOf(deliver.destination()), letter);
        rejected++;
      }
    }
    account.addDelivered(
        account.settleOwn(deliver.range(), deliver.others(), draft(deliver.table()).lastSequence())
            - rejected);
  }

  private void putDeadLetter(int slot, DeadLetter letter) throws RocksDBException {
    long number = lastDeadLetter.incrementAndGet();
    byte[] value = new StoredDeadLetter(number, slot, letter).encode();
    batch.put(database.deadLetters(), Keys.number(number), value);
    draft(letter.table()).account(slot).addDeadLetters(1, value.length);
  }

  private Account removeDeadLetter(FiledLetter filed) throws RocksDBException {
    byte[] key = Keys.number(filed.number());
    int storedBytes = database.rocks().get(database.deadLetters(), key, new byte[0]);
    if (storedBytes == RocksDB.NOT_FOUND) {
      throw new IllegalArgumentException("there is no dead letter " + filed.number());
    }
    batch.delete(database.deadLetters(), key);
    Account account = draft(filed.letter().table()).account(slots.slotOf(filed.destination()));
    account.addDeadLetters(-1, -storedBytes);
    return account;
  }

  private Account accountFor(String destination, TableName table, SequenceRange range) {
    Ledger draft = draft(table);
    if (range.last() > draft.lastSequence()) {
      throw new IllegalArgumentException(table + " has no record " + range.last() + " to settle");
    }
    return draft.account(slots.slotOf(destination));
  }

  private Ledger draft(@Nullable TableName table) {
    return drafts.computeIfAbsent(
        Keys.nameOrEmpty(table), unused -> ledgers.get(table).draft(slots.all()));
  }
}
