package io.headwater.storage.trim;

import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.TableName;
import io.headwater.storage.database.ExtentBuilder;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.Extent;
import io.headwater.storage.format.Recipients;
import io.headwater.storage.format.RunReader;
import io.headwater.storage.format.RunWriter;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.ledger.Ledger;
import io.headwater.storage.ledger.Ledgers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.rocksdb.EnvOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;

/**
 * Copies the records that some destination waits for into a new segment, and adds its file to the
 * database. It bypasses the log and the writer. A power cut leaves the records twice at worst, and
 * a read takes each sequence once.
 */
final class SegmentWriter implements AutoCloseable {
  private final RocksDatabase database;
  private final Ledgers ledgers;
  private final Path draft;
  private final Options options;
  private final EnvOptions envOptions = new EnvOptions();
  private final SstFileWriter file;
  private final ExtentBuilder extents;
  private @Nullable TableCopy current;

  SegmentWriter(RocksDatabase database, Ledgers ledgers) {
    this.database = database;
    this.ledgers = ledgers;
    this.draft = database.directory().resolve(RocksDatabase.SEGMENT_DRAFT);
    this.options = database.options().forNewFile();
    this.file = new SstFileWriter(envOptions, options);
    this.extents = new ExtentBuilder(database.index().newRewrittenSegment());
  }

  /** Copies these extents, which may overlap. Call this or {@link #copyFormat1}, and only once. */
  void copy(List<Extent> sources) throws IOException, RocksDBException {
    List<Extent> inKeyOrder = new ArrayList<>(sources);
    inKeyOrder.sort(Comparator.comparing(Extent::table).thenComparingLong(Extent::first));
    file.open(draft.toString());
    for (Extent extent : inKeyOrder) {
      TableCopy copy = copyOf(extent.table());
      long first = Math.max(copy.next, extent.first());
      if (copy.ledger.unsettled(first, extent.last()) > 0) {
        copy.next = first;
        copy.read(
            ColumnFamily.RECORDS,
            StoreKeys.run(extent.segment(), extent.table(), first),
            StoreKeys.run(extent.segment(), extent.table(), Long.MAX_VALUE),
            extent.last());
      }
    }
  }

  /** Copies a table's format 1 runs between two keys. Call it once, in place of {@link #copy}. */
  void copyFormat1(TableName table, byte[] fromKey, byte[] toKey)
      throws IOException, RocksDBException {
    file.open(draft.toString());
    copyOf(table).read(ColumnFamily.format1(table), fromKey, toKey, Long.MAX_VALUE);
  }

  /** Makes the copy durable and readable, and returns its extents. */
  List<Extent> finish() throws RocksDBException {
    endTable();
    List<Extent> written = extents.build();
    if (!written.isEmpty()) {
      file.finish();
      database.ingest(draft);
      database.index().add(extents.segment(), written, false);
    }
    return written;
  }

  @Override
  public void close() throws IOException {
    file.close();
    envOptions.close();
    options.close();
    Files.deleteIfExists(draft);
  }

  private TableCopy copyOf(TableName table) throws RocksDBException {
    if (current == null || !current.table.equals(table)) {
      endTable();
      current = new TableCopy(table);
    }
    return current;
  }

  private void endTable() throws RocksDBException {
    if (current != null) {
      current.endRun();
      current.writeEndedRuns();
    }
  }

  private final class TableCopy implements RunReader.Visitor {
    final TableName table;
    final Ledger ledger;
    long next = 1;
    private final RunReader.Visitor indexer;
    private final List<RunWriter> ended = new ArrayList<>();
    private @Nullable RunWriter run;

    /** Records with one envelope that are not yet in the run. Freed records are only counted. */
    private final List<QueuedRecord> group = new ArrayList<>();

    private long freedRecords;

    TableCopy(TableName table) {
      this.table = table;
      this.ledger = ledgers.get(table);
      this.indexer = extents.visitorFor(table);
    }

    void read(String family, byte[] fromKey, byte[] toKey, long lastSequence)
        throws IOException, RocksDBException {
      database.scan(
          family,
          fromKey,
          toKey,
          value -> {
            RunReader source = new RunReader(value);
            source.read(next, this);
            next = source.range().last() + 1;
            writeEndedRuns();
            return next <= lastSequence;
          });
    }

    @Override
    public boolean stored(QueuedRecord record) {
      long sequence = record.sequence();
      Recipients recipients = Recipients.of(record.envelope().routing());
      if (ledger.unsettled(sequence, sequence, ledger.behind(recipients, sequence)) == 0) {
        return freed(sequence, sequence);
      }
      continueAt(sequence);
      if (!joinsGroup(record)) {
        endGroup();
        if (Objects.requireNonNull(run).isFull()) {
          endRun();
          continueAt(sequence);
        }
      }
      group.add(record);
      return indexer.stored(record);
    }

    @Override
    public boolean freed(long first, long last) {
      if (ledger.unsettled(first, last) > 0) {
        continueAt(first);
        if (!group.isEmpty()) {
          endGroup();
        }
        freedRecords += last - first + 1;
        indexer.freed(first, last);
      }
      return true;
    }

    void endRun() {
      if (run != null) {
        endGroup();
        ended.add(run);
        run = null;
      }
    }

    void writeEndedRuns() throws RocksDBException {
      for (RunWriter done : ended) {
        file.put(done.key(extents.segment()), done.value(extents.segment()));
      }
      ended.clear();
    }

    private void continueAt(long sequence) {
      if (run == null || run.nextSequence() + group.size() + freedRecords != sequence) {
        endRun();
        run = new RunWriter(table, sequence);
      }
    }

    /** Compares envelopes by identity, which one stored group shares, so that no group grows. */
    @SuppressWarnings("ReferenceEquality")
    private boolean joinsGroup(QueuedRecord record) {
      return !group.isEmpty() && group.get(0).envelope() == record.envelope();
    }

    private void endGroup() {
      RunWriter into = Objects.requireNonNull(run);
      if (freedRecords > 0) {
        into.addFreed(freedRecords);
        freedRecords = 0;
      } else if (!group.isEmpty()) {
        QueuedRecord first = group.get(0);
        ByteWriter payloads = new ByteWriter(group.size() * (first.payload().length + 2));
        group.forEach(record -> payloads.sized(record.payload()));
        into.add(new RecordGroup(first.id(), first.envelope(), group.size(), payloads.toArray()));
        group.clear();
      }
    }
  }
}
