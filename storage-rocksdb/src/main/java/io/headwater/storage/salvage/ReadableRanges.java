package io.headwater.storage.salvage;

import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.core.queue.TableProgress;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.ledger.Ledger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which of a table's records are readable in which file, beside what its ledger says of them. */
final class ReadableRanges {
  private final TableName table;
  private final List<Stretch> stretches = new ArrayList<>();
  private @Nullable Ledger ledger;

  /** Consecutive records in one file. */
  record Stretch(Path file, SequenceRange range) {}

  ReadableRanges(TableName table) {
    this.table = table;
  }

  TableName table() {
    return table;
  }

  void setLedger(Ledger found) {
    ledger = found;
  }

  void add(Path file, SequenceRange range) {
    int last = stretches.size() - 1;
    Stretch before = last < 0 ? null : stretches.get(last);
    if (before != null
        && before.file().equals(file)
        && before.range().last() + 1 == range.first()) {
      stretches.set(
          last, new Stretch(file, new SequenceRange(before.range().first(), range.last())));
    } else {
      stretches.add(new Stretch(file, range));
    }
  }

  /** The stretches, in the order of their first sequences. */
  List<Stretch> stretches() {
    return stretches.stream()
        .sorted(Comparator.comparingLong(stretch -> stretch.range().first()))
        .toList();
  }

  private SequenceSet readable() {
    return SequenceSet.union(stretches.stream().map(Stretch::range).toList());
  }

  /** A draft of the ledger, extended to the last readable record in case it is old or lost. */
  Ledger ledger(Collection<Integer> slots) {
    SequenceSet readable = readable();
    Ledger known = ledger;
    if (known == null) {
      // What came before the oldest record was most likely delivered and trimmed.
      known = new Ledger(table);
      known.enqueue(readable.size() == 0 ? 0 : readable.nextPresent(0) - 1, 0);
    }
    Ledger draft = known.draft(slots);
    draft.extendTo(readable.last());
    return draft;
  }

  /** The sequences that some destination still waits for. */
  SequenceSet waiting() {
    Ledger whole = ledger(slots());
    if (whole.lastSequence() == 0) {
      return SequenceSet.EMPTY;
    }
    SequenceRange all = new SequenceRange(1, whole.lastSequence());
    return SequenceSet.union(
        slots().stream()
            .flatMap(slot -> whole.account(slot).settled().gapsIn(all).stream())
            .toList());
  }

  /** A test of whether one of a record's destinations still waits for it. */
  Predicate<QueuedRecord> isWaitedFor() {
    Ledger whole = ledger(slots());
    // With no ledger, it is unknown which records were delivered, so all count as waiting.
    return record ->
        ledger == null || slots().stream().anyMatch(slot -> whole.waitsFor(slot, record));
  }

  /** A test of whether a derived table has had a record. */
  Predicate<QueuedRecord> isDerivedFrom() {
    Ledger whole = ledger(slots());
    List<TableProgress> readers =
        slots().stream()
            .filter(slot -> slot >= StoreKeys.FIRST_DERIVED_SLOT)
            .map(whole::progress)
            .toList();
    return record -> readers.stream().anyMatch(reader -> reader.hasPassed(record));
  }

  /** The sequences that are waited for and not readable. */
  SequenceSet missing() {
    SequenceSet readable = readable();
    return new SequenceSet(
        waiting().ranges().stream().flatMap(range -> readable.gapsIn(range).stream()).toList());
  }

  /** The ledger's slots. With no ledger, one destination is assumed. */
  private Set<Integer> slots() {
    return ledger == null ? Set.of(0) : ledger.slots();
  }
}
