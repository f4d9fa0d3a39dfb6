package io.headwater.storage.salvage;

import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.storage.database.BatchSyncer;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.DamagedValueException;
import io.headwater.storage.format.RunReader;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.format.StoredDeadLetter;
import io.headwater.storage.ledger.DestinationAccount;
import io.headwater.storage.ledger.DestinationSlots;
import io.headwater.storage.ledger.Ledger;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** Makes the ledgers agree with a rebuilt database, and counts what is not in it as discarded. */
final class LedgerReconciler {
  private final DestinationSlots destinations;

  private final Map<String, Ledger> drafts = new TreeMap<>();

  /** The findings for each account, by table and slot. */
  private final Map<String, Findings> findings = new HashMap<>();

  /**
   * The sequences read so far. A power cut may have left a run twice, and counting it twice would
   * end a backlog early.
   */
  private final Map<TableName, SequenceSet> seen = new HashMap<>();

  private static final class Findings {
    long deadLetters;
    long deadLetterBytes;

    /** The dead letters whose records an old ledger still had as queued. */
    long newlySettled;

    /** Records not yet found that are for other destinations, or went ahead. They are no loss. */
    long unseenOthers;
  }

  LedgerReconciler(DestinationSlots destinations) {
    this.destinations = destinations;
  }

  /** Writes the ledgers, and returns the losses. */
  List<Incident.Loss> reconcile(StoreScan scan, RocksDatabase database)
      throws IOException, RocksDBException {
    for (Ledger ledger : scan.ledgers()) {
      drafts.put(
          StoreKeys.nameOrEmpty(ledger.table()), ledger.draft(destinations.of(ledger.table())));
    }
    Map<String, SequenceSet> missing = new HashMap<>();
    for (ReadableRanges table : scan.tables()) {
      drafts.put(table.table().name(), table.ledger(destinations.of(table.table())));
      missing.put(table.table().name(), table.missing());
    }
    for (Ledger ledger : drafts.values()) {
      for (int slot : ledger.slots()) {
        findingsOf(ledger, slot).unseenOthers = ledger.account(slot).others(ledger.lastSequence());
      }
    }
    if (missing.values().stream().anyMatch(lost -> lost.size() > 0)) {
      database.scanFrom(ColumnFamily.RECORDS, 0, this::findOthers);
    }
    database.scanFrom(ColumnFamily.DEAD_LETTERS, 0, this::count);
    List<Incident.Loss> losses = new ArrayList<>();
    try (WriteBatch batch = new WriteBatch()) {
      batch.put(StoreKeys.destinations(), destinations.encode());
      for (Map.Entry<String, Ledger> draft : drafts.entrySet()) {
        Ledger ledger = draft.getValue();
        Incident.Loss loss =
            writeOff(ledger, missing.getOrDefault(draft.getKey(), SequenceSet.EMPTY));
        if (loss.records() + loss.deadLetters() > 0) {
          losses.add(loss);
        }
        batch.put(StoreKeys.ledger(ledger.table()), ledger.encode());
      }
      BatchSyncer.REAL.writeAndSync(database.rocks(), batch);
    }
    return List.copyOf(losses);
  }

  private boolean findOthers(byte[] value) throws DamagedValueException {
    RunReader run = new RunReader(value);
    Ledger ledger = Objects.requireNonNull(drafts.get(run.table().name()));
    SequenceSet before = seen.getOrDefault(run.table(), SequenceSet.EMPTY);
    seen.put(run.table(), before.with(run.range()));
    return run.read(
        run.range().first(),
        record -> {
          if (!before.contains(record.sequence())) {
            ledger.slots().forEach(slot -> findOther(ledger, slot, record));
          }
          return true;
        });
  }

  private void findOther(Ledger ledger, int slot, QueuedRecord record) {
    if (!ledger.waitsFor(slot, record)
        && !ledger.account(slot).settled().contains(record.sequence())) {
      Findings found = findingsOf(ledger, slot);
      found.unseenOthers = Math.max(0, found.unseenOthers - 1);
    }
  }

  private boolean count(byte[] value) throws DamagedValueException {
    StoredDeadLetter stored = StoredDeadLetter.decode(value);
    List<Integer> slots = destinations.of(stored.letter().table());
    if (!slots.contains(stored.slot())) {
      return true;
    }
    DeadLetter letter = stored.letter();
    Ledger ledger =
        drafts.computeIfAbsent(
            StoreKeys.nameOrEmpty(letter.table()), name -> new Ledger(letter.table()).draft(slots));
    Findings found = findingsOf(ledger, stored.slot());
    found.deadLetters++;
    found.deadLetterBytes += value.length;
    DestinationAccount account = ledger.account(stored.slot());
    long sequence = letter.sequence();
    if (sequence > 0 && !account.hasPassed(letter.envelope(), sequence)) {
      ledger.extendTo(sequence);
      found.newlySettled += account.settle(new SequenceRange(sequence, sequence));
    }
    return true;
  }

  private Incident.Loss writeOff(Ledger ledger, SequenceSet missing) {
    long lostRecords = 0;
    long lostDeadLetters = 0;
    for (int slot : ledger.slots()) {
      DestinationAccount account = ledger.account(slot);
      long records = 0;
      for (SequenceRange range : missing.ranges()) {
        records += account.settle(range);
      }
      Findings found = findingsOf(ledger, slot);
      records = Math.max(0, records - found.unseenOthers);
      long surplus = found.deadLetters - found.newlySettled - account.deadLetters();
      account.addDeadLetters(
          found.deadLetters - account.deadLetters(),
          found.deadLetterBytes - account.deadLetterBytes());
      account.addAccepted(Math.max(surplus, 0));
      account.addDiscarded(DiscardReason.DAMAGED_DISK, records + Math.max(-surplus, 0));
      lostRecords = Math.max(lostRecords, records);
      lostDeadLetters += Math.max(-surplus, 0);
    }
    return new Incident.Loss(ledger.table(), lostRecords, missing.ranges(), lostDeadLetters);
  }

  private Findings findingsOf(Ledger ledger, int slot) {
    return findings.computeIfAbsent(ledger.table() + "/" + slot, unused -> new Findings());
  }
}
