package io.headwater.storage.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.model.TableName;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.DamagedValueException;
import io.headwater.storage.format.LastCommitFile;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.ledger.DestinationSlots;
import io.headwater.storage.rocksfile.FileEntry;
import io.headwater.storage.rocksfile.Manifest;
import io.headwater.storage.rocksfile.WalReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.LiveFileMetaData;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.ReadTier;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * An open RocksDB and its column families: the default one for ledgers and side state, one for dead
 * letters, and one for the segments of records. Until it is migrated, a store of format 1 has one
 * more for each table.
 *
 * <p>Opened read-only, it shows what the {@link ReserveLog} holds on top of RocksDB's content.
 */
public final class RocksDatabase implements AutoCloseable {
  /** The file of a rewritten segment, until it is moved into the database. */
  public static final String SEGMENT_DRAFT = "REWRITE.tmp";

  private static final long FLUSH_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
  private static final int POLLS_A_PROBE = 100;

  private final Path directory;
  private final RocksDB rocks;
  private final RocksOptions options;
  private final @Nullable ReserveLog reserveLog;
  private final Map<String, ColumnFamilyHandle> families = new ConcurrentHashMap<>();
  private final SegmentIndex index = new SegmentIndex();
  private final LastCommitFile lastCommitFile;

  /** When read-only, the first segment in no file. Otherwise no limit: a flush may write any. */
  private final long firstOnlyInLog;

  /** Takes one stored value, and returns false to stop. */
  @FunctionalInterface
  public interface Visitor {
    boolean visit(byte[] value) throws IOException, RocksDBException;
  }

  private RocksDatabase(
      Path directory, RocksDB rocks, RocksOptions options, @Nullable ReserveLog reserveLog) {
    this.directory = directory;
    this.rocks = rocks;
    this.options = options;
    this.reserveLog = reserveLog;
    this.lastCommitFile = new LastCommitFile(directory);
    this.firstOnlyInLog = reserveLog == null ? Long.MAX_VALUE : lastFlushedSegment() + 1;
  }

  /**
   * Opens or creates the database, and owns the options from then on. With a reserve log it opens
   * read-only, which needs neither a free byte nor a free inode.
   */
  public static RocksDatabase open(
      Path directory, RocksOptions options, @Nullable ReserveLog reserveLog)
      throws RocksDBException {
    try {
      Set<String> names = storedFamilies(directory);
      if (reserveLog == null) {
        names.addAll(List.of(ColumnFamily.DEAD_LETTERS, ColumnFamily.RECORDS));
      } else {
        // RocksDB would insist on files that were deleted meanwhile. PreOpenCheck has checked all.
        options.database().setParanoidChecks(false);
      }
      List<ColumnFamilyDescriptor> descriptors = names.stream().map(options::family).toList();
      List<ColumnFamilyHandle> handles = new ArrayList<>();
      String path = directory.toString();
      RocksDB rocks =
          reserveLog == null
              ? RocksDB.open(options.database(), path, descriptors, handles)
              : RocksDB.openReadOnly(options.database(), path, descriptors, handles);
      RocksDatabase database = new RocksDatabase(directory, rocks, options, reserveLog);
      Iterator<ColumnFamilyHandle> handle = handles.iterator();
      names.forEach(name -> database.families.put(name, handle.next()));
      return database;
    } catch (RocksDBException e) {
      options.close();
      throw e;
    }
  }

  public static boolean isAtRest(LiveFileMetaData file) {
    return file.level() > 0 && !file.beingCompacted();
  }

  public static long numberOf(LiveFileMetaData file) {
    return Long.parseLong(file.fileName().replaceAll("\\D", ""));
  }

  public Path directory() {
    return directory;
  }

  public RocksDB rocks() {
    return rocks;
  }

  public RocksOptions options() {
    return options;
  }

  public SegmentIndex index() {
    return index;
  }

  public LastCommitFile lastCommitFile() {
    return lastCommitFile;
  }

  /** The log that takes the commits if the database is read-only; else null. */
  public @Nullable ReserveLog reserveLog() {
    return reserveLog;
  }

  public boolean has(String family) {
    return families.containsKey(family);
  }

  /** A family's handle. Read-only, a missing family maps to META: each value names its own. */
  public ColumnFamilyHandle handle(String family) {
    return Objects.requireNonNull(
        families.get(reserveLog != null && !has(family) ? ColumnFamily.META : family));
  }

  /** The tables that still have a family of format 1. */
  public List<TableName> format1Tables() {
    return families.keySet().stream()
        .filter(name -> name.startsWith(ColumnFamily.FORMAT_1_PREFIX))
        .map(name -> new TableName(name.substring(ColumnFamily.FORMAT_1_PREFIX.length())))
        .toList();
  }

  /** The tables with records of format 1 in the log, after a start that had no room to flush. */
  public List<TableName> format1TablesInLog() throws RocksDBException {
    List<TableName> tables = new ArrayList<>();
    for (TableName table : format1Tables()) {
      ColumnFamilyHandle family = handle(ColumnFamily.format1(table));
      // Check the active memtable first: records move on from there, so a flush hides none.
      if (rocks.getLongProperty(family, "rocksdb.num-entries-active-mem-table") > 0
          || rocks.getLongProperty(family, "rocksdb.num-entries-imm-mem-tables") > 0) {
        tables.add(table);
      }
    }
    return tables;
  }

  public ColumnFamilyHandle familyOrCreate(String name) throws RocksDBException {
    if (!has(name)) {
      families.put(name, rocks.createColumnFamily(options.family(name)));
    }
    return handle(name);
  }

  /** Drops families in one call, since RocksDB rewrites all families' options after each call. */
  public void drop(List<String> names) throws RocksDBException {
    List<ColumnFamilyHandle> handles = names.stream().map(this::handle).toList();
    names.forEach(families::remove);
    index.awaitReaders();
    try {
      rocks.dropColumnFamilies(handles);
    } finally {
      handles.forEach(ColumnFamilyHandle::close);
    }
  }

  /** The files of each family that are on the disk, in the order of their keys. */
  public Map<String, List<LiveFileMetaData>> files() {
    return rocks.getLiveFilesMetaData().stream()
        .filter(file -> reserveLog == null || !reserveLog.deletedFiles().contains(numberOf(file)))
        .sorted(Comparator.comparing(LiveFileMetaData::smallestKey, Arrays::compareUnsigned))
        .collect(Collectors.groupingBy(file -> new String(file.columnFamilyName(), UTF_8)));
  }

  public List<LiveFileMetaData> files(String family) {
    return files().getOrDefault(family, List.of());
  }

  /** The last segment in a {@linkplain #listedFiles listed} file. Later ones are in the log. */
  long lastFlushedSegment() {
    return listedFiles(ColumnFamily.RECORDS).stream()
        .mapToLong(file -> StoreKeys.number(file.largestKey()))
        .filter(segment -> segment < SegmentIndex.FIRST_REWRITTEN)
        .max()
        .orElse(0);
  }

  /** A family's files as the manifest lists them, including any deleted on a full disk. */
  List<LiveFileMetaData> listedFiles(String family) {
    return rocks.getLiveFilesMetaData().stream()
        .filter(file -> new String(file.columnFamilyName(), UTF_8).equals(family))
        .toList();
  }

  /** Deletes the files that lie wholly within ranges: pairs of keys, both included. */
  public void deleteFiles(String family, List<byte[]> ranges) throws RocksDBException {
    if (!ranges.isEmpty()) {
      index.awaitReaders();
      rocks.deleteFilesInRanges(handle(family), ranges, true);
    }
  }

  /** Deletes a segment that is only in the log. The next flush drops it instead of writing it. */
  public void deleteSegment(long segment) throws RocksDBException {
    rocks.deleteRange(
        handle(ColumnFamily.RECORDS), StoreKeys.number(segment), StoreKeys.endOfSegment(segment));
  }

  /** Has RocksDB merge the files between two keys. */
  public void compact(String family, byte[] fromKey, byte[] toKey) throws RocksDBException {
    try (CompactRangeOptions options = new CompactRangeOptions()) {
      options.setExclusiveManualCompaction(false).setAllowWriteStall(true);
      options.setBottommostLevelCompaction(CompactRangeOptions.BottommostLevelCompaction.kForce);
      rocks.compactRange(handle(family), fromKey, toKey, options);
    }
  }

  /** Writes and syncs, to the reserve log if the database is read-only. */
  public void write(WriteBatch batch, BatchSyncer syncer) throws IOException, RocksDBException {
    if (reserveLog == null) {
      syncer.writeAndSync(rocks, batch);
    } else if (batch.getDataSize() > 2 * reserveLog.halfBytes()
        || !reserveLog.append(WalReader.entriesOf(batch.data()))) {
      throw new RejectedWriteException();
    }
  }

  /** Moves an SST file of runs into the database. Its keys must overlap no other file's. */
  public void ingest(Path file) throws RocksDBException {
    try (IngestExternalFileOptions options = new IngestExternalFileOptions()) {
      options.setMoveFiles(true).setSnapshotConsistency(false).setAllowBlockingFlush(false);
      // A version that is not in the log would look like a lost write.
      options.setAllowGlobalSeqNo(false);
      rocks.ingestExternalFile(handle(ColumnFamily.RECORDS), List.of(file.toString()), options);
    }
  }

  public byte @Nullable [] get(String family, byte[] key) throws RocksDBException {
    FileEntry newer = reserveLog == null ? null : reserveLog.entries(family).get(key);
    return newer != null ? newer.value() : rocks.get(handle(family), key);
  }

  public DestinationSlots slots() throws DamagedValueException, RocksDBException {
    byte[] value = get(ColumnFamily.META, StoreKeys.destinations());
    return value == null ? DestinationSlots.NONE : DestinationSlots.decode(value);
  }

  /** A value's size, without copying the value, or {@link RocksDB#NOT_FOUND}. */
  public int sizeOf(String family, byte[] key) throws RocksDBException {
    if (reserveLog == null) {
      return rocks.get(handle(family), key, new byte[0]);
    }
    byte[] value = get(family, key);
    return value == null ? RocksDB.NOT_FOUND : value.length;
  }

  /** Visits the default family's values whose keys start with a prefix. */
  public void scanPrefix(byte[] prefix, Visitor visitor) throws IOException, RocksDBException {
    scan(ColumnFamily.META, prefix, StoreKeys.endOf(prefix), visitor);
  }

  /** Visits the values of a family whose keys start with a number, from a number on. */
  public void scanFrom(String family, long number, Visitor visitor)
      throws IOException, RocksDBException {
    scan(family, StoreKeys.number(number), StoreKeys.end(), visitor);
  }

  /** Visits a family's values in order, from one key up to another, which is left out. */
  public void scan(String family, byte[] fromKey, byte[] toKey, Visitor visitor)
      throws IOException, RocksDBException {
    Collection<FileEntry> reserved =
        reserveLog == null ? List.of() : reserveLog.entries(family).subMap(fromKey, toKey).values();
    Deque<FileEntry> newer = new ArrayDeque<>(reserved);
    ColumnFamilyHandle handle = families.get(family);
    if (handle != null) {
      ReadTier tier = tierOf(family, fromKey);
      try (Slice end = new Slice(toKey);
          ReadOptions once =
              new ReadOptions().setFillCache(false).setIterateUpperBound(end).setReadTier(tier);
          RocksIterator iterator = rocks.newIterator(handle, once)) {
        iterator.seek(fromKey);
        while (iterator.isValid()) {
          int order =
              newer.isEmpty() ? 1 : Arrays.compareUnsigned(newer.element().key(), iterator.key());
          if (!(order > 0 ? visitor.visit(iterator.value()) : visit(newer.remove(), visitor))) {
            return;
          }
          if (order >= 0) {
            iterator.next();
          }
        }
        // Without this, a read error looks like the end of the queue.
        iterator.status();
      }
    }
    for (FileEntry entry : newer) {
      if (!visit(entry, visitor)) {
        return;
      }
    }
  }

  /**
   * Blocks while a flush lags behind the writes. RocksDB's own bound would wait for ever after a
   * flush that failed.
   */
  public void awaitBufferRoom() throws RocksDBException {
    while (rocks.getAggregatedLongProperty("rocksdb.cur-size-all-mem-tables")
            > options.allBuffersBytes(families.size())
        && rocks.getLongProperty("rocksdb.num-running-flushes") > 0) {
      LockSupport.parkNanos(FLUSH_POLL_NANOS);
    }
  }

  /** Begins a new log, and has RocksDB move the old one's content to files. */
  public void startFlush() throws RocksDBException {
    flush(false);
  }

  /** Waits for the flush that is under way. Throws if a background job of RocksDB has failed. */
  public void awaitFlush() throws RocksDBException {
    awaitNone("num-immutable-mem-table");
  }

  /** Waits until no flush or compaction is running or pending. */
  public void awaitRest() throws RocksDBException {
    if (reserveLog == null) {
      awaitFlush();
      awaitNone("compaction-pending", "num-running-flushes", "num-running-compactions");
    }
  }

  /** Flushes the whole log to files, and waits. No commit may run meanwhile. */
  public void flush() throws RocksDBException {
    flush(true);
  }

  @Override
  public void close() throws RocksDBException {
    lastCommitFile.close();
    families.values().forEach(ColumnFamilyHandle::close);
    try {
      rocks.closeE();
    } finally {
      options.close();
    }
  }

  private void flush(boolean waits) throws RocksDBException {
    try (FlushOptions options =
        new FlushOptions().setWaitForFlush(waits).setAllowWriteStall(true)) {
      rocks.flush(options, List.copyOf(families.values()));
    }
  }

  /** Limits a read to memory if no file has its segment: a seek could open a deleted file. */
  private ReadTier tierOf(String family, byte[] key) {
    long segment = family.equals(ColumnFamily.RECORDS) ? StoreKeys.number(key) : 0;
    return segment >= firstOnlyInLog && segment < SegmentIndex.FIRST_REWRITTEN
        ? ReadTier.MEMTABLE_TIER
        : ReadTier.READ_ALL_TIER;
  }

  private boolean isAny(String... properties) throws RocksDBException {
    for (String property : properties) {
      if (rocks.getAggregatedLongProperty("rocksdb." + property) > 0) {
        return true;
      }
    }
    return false;
  }

  private void awaitNone(String... properties) throws RocksDBException {
    for (int polls = 1; isAny(properties); polls++) {
      if (polls % POLLS_A_PROBE == 0) {
        // An empty write is the one way to learn of an error that has stopped RocksDB.
        try (WriteOptions probe = new WriteOptions().setDisableWAL(true).setNoSlowdown(true);
            WriteBatch nothing = new WriteBatch()) {
          rocks.write(probe, nothing);
        }
        if (isAny("background-errors")) {
          throw new RocksDBException("a flush or a compaction failed");
        }
      }
      LockSupport.parkNanos(FLUSH_POLL_NANOS);
    }
  }

  private static boolean visit(FileEntry entry, Visitor visitor)
      throws IOException, RocksDBException {
    byte[] value = entry.value();
    return value == null || visitor.visit(value);
  }

  private static Set<String> storedFamilies(Path directory) throws RocksDBException {
    Set<String> names = new LinkedHashSet<>(List.of(ColumnFamily.META));
    if (Files.exists(directory.resolve(Manifest.CURRENT))) {
      try (Options options = new Options()) {
        for (byte[] name : RocksDB.listColumnFamilies(options, directory.toString())) {
          names.add(new String(name, UTF_8));
        }
      }
    }
    return names;
  }
}
