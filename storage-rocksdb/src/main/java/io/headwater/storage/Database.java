package io.headwater.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.model.TableName;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An open RocksDB and its column families: the default one for ledgers and side state, one for dead
 * letters, and one for each table, so that a table's files never overlap and can be deleted whole.
 */
final class Database implements AutoCloseable {
  static final String DEAD_LETTERS = "dead-letters";
  static final String META = "default";

  private static final Logger LOG = LoggerFactory.getLogger(Database.class);

  private static final long FLUSH_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  private final Path directory;
  private final RocksDB rocks;
  private final Tuning tuning;
  private final Map<String, ColumnFamilyHandle> families = new ConcurrentHashMap<>();

  private @Nullable FileChannel witnessFile;

  /** Takes one stored value, and returns false to stop. */
  @FunctionalInterface
  interface Visitor {
    boolean visit(byte[] value) throws IOException;
  }

  private Database(Path directory, RocksDB rocks, Tuning tuning) {
    this.directory = directory;
    this.rocks = rocks;
    this.tuning = tuning;
  }

  /** Opens or creates the database, and takes over the tuning. */
  static Database open(Path directory, Tuning tuning) throws RocksDBException {
    try {
      List<String> names = familyNames(directory);
      List<ColumnFamilyDescriptor> descriptors =
          names.stream()
              .map(name -> new ColumnFamilyDescriptor(name.getBytes(UTF_8), tuning.family()))
              .toList();
      List<ColumnFamilyHandle> handles = new ArrayList<>();
      Database database =
          new Database(
              directory,
              RocksDB.open(tuning.database(), directory.toString(), descriptors, handles),
              tuning);
      for (int i = 0; i < names.size(); i++) {
        database.families.put(names.get(i), handles.get(i));
      }
      return database;
    } catch (RocksDBException e) {
      tuning.close();
      throw e;
    }
  }

  static String familyName(TableName table) {
    return "table:" + table;
  }

  RocksDB rocks() {
    return rocks;
  }

  ColumnFamilyHandle deadLetters() {
    return Objects.requireNonNull(families.get(DEAD_LETTERS));
  }

  @Nullable ColumnFamilyHandle family(TableName table) {
    return families.get(familyName(table));
  }

  /**
   * Gives each table a family, if it has none. Only the writer calls this. They are made together,
   * because RocksDB writes and syncs the options of all families after each call.
   */
  void createFamilies(Set<TableName> tables) throws RocksDBException {
    create(
        tables.stream().filter(table -> family(table) == null).map(Database::familyName).toList());
  }

  /**
   * Blocks while flushes lag behind the writes. RocksDB bounds each family's buffers, but not their
   * sum, and with many tables a round of flushes takes seconds. Its own shared bound would wait for
   * ever after a flush that failed.
   */
  void awaitBufferRoom() throws RocksDBException {
    while (rocks.getAggregatedLongProperty("rocksdb.cur-size-all-mem-tables")
            > tuning.allBuffersBytes(families.size())
        && rocks.getLongProperty("rocksdb.num-running-flushes") > 0) {
      LockSupport.parkNanos(FLUSH_POLL_NANOS);
    }
  }

  ColumnFamilyHandle familyOrCreate(String name) throws RocksDBException {
    if (!families.containsKey(name)) {
      create(List.of(name));
    }
    return Objects.requireNonNull(families.get(name));
  }

  void drop(String name) throws RocksDBException {
    try (ColumnFamilyHandle family = Objects.requireNonNull(families.remove(name))) {
      rocks.dropColumnFamily(family);
    }
  }

  /** Written in place: a file that is replaced would have the file system flush it each time. */
  void witness(Witness witness) {
    try {
      if (witnessFile == null) {
        witnessFile =
            FileChannel.open(
                directory.resolve(Witness.FILE),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE);
      }
      witnessFile.write(ByteBuffer.wrap(witness.encode()), 0);
    } catch (IOException e) {
      LOG.debug("The witness lags, which it may", e);
      closeWitness();
    }
  }

  /** Visits a family's values in order, from a key on. */
  void scan(ColumnFamilyHandle family, byte[] fromKey, Visitor visitor)
      throws IOException, RocksDBException {
    scan(family, fromKey, key -> true, visitor);
  }

  /** Visits the default family's values whose keys start with a prefix. */
  void scanPrefix(byte[] prefix, Visitor visitor) throws IOException, RocksDBException {
    Predicate<byte[]> hasPrefix =
        key ->
            key.length >= prefix.length
                && Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length);
    scan(Objects.requireNonNull(families.get(META)), prefix, hasPrefix, visitor);
  }

  /** The number in a family's last key, or 0 if it is empty. */
  long lastNumber(ColumnFamilyHandle family) throws RocksDBException {
    try (RocksIterator iterator = rocks.newIterator(family)) {
      iterator.seekToLast();
      iterator.status();
      return iterator.isValid() ? Keys.number(iterator.key()) : 0;
    }
  }

  /** Moves all that is in the write-ahead log to files, which frees the log. */
  void flush() throws RocksDBException {
    try (FlushOptions wait = new FlushOptions().setWaitForFlush(true).setAllowWriteStall(true)) {
      rocks.flush(wait, List.copyOf(families.values()));
    }
  }

  @Override
  public void close() throws RocksDBException {
    closeWitness();
    families.values().forEach(ColumnFamilyHandle::close);
    try {
      rocks.closeE();
    } finally {
      tuning.close();
    }
  }

  private void create(List<String> names) throws RocksDBException {
    if (names.isEmpty()) {
      return;
    }
    List<ColumnFamilyHandle> handles =
        rocks.createColumnFamilies(
            tuning.family(), names.stream().map(name -> name.getBytes(UTF_8)).toList());
    for (int i = 0; i < names.size(); i++) {
      families.put(names.get(i), handles.get(i));
    }
  }

  private void closeWitness() {
    FileChannel file = witnessFile;
    witnessFile = null;
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      LOG.debug("The witness did not close cleanly", e);
    }
  }

  private void scan(
      ColumnFamilyHandle family, byte[] fromKey, Predicate<byte[]> inRange, Visitor visitor)
      throws IOException, RocksDBException {
    try (ReadOptions once = new ReadOptions().setFillCache(false);
        RocksIterator iterator = rocks.newIterator(family, once)) {
      iterator.seek(fromKey);
      while (iterator.isValid()
          && inRange.test(iterator.key())
          && visitor.visit(iterator.value())) {
        iterator.next();
      }
      // Without this, a read error looks like the end of the queue.
      iterator.status();
    }
  }

  private static List<String> familyNames(Path directory) throws RocksDBException {
    Set<String> names = new LinkedHashSet<>(List.of(META, DEAD_LETTERS));
    if (Files.exists(directory.resolve(Manifest.CURRENT))) {
      try (Options options = new Options()) {
        for (byte[] name : RocksDB.listColumnFamilies(options, directory.toString())) {
          names.add(new String(name, UTF_8));
        }
      }
    }
    return List.copyOf(names);
  }
}
