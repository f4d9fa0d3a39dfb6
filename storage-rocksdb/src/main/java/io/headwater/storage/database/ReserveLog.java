package io.headwater.storage.database;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.disk.DurableFiles;
import io.headwater.core.disk.ReserveFile;
import io.headwater.core.text.Sizes;
import io.headwater.storage.format.DamagedValueException;
import io.headwater.storage.format.ValueFrame;
import io.headwater.storage.rocksfile.FileEntry;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Takes the commits while the disk has no room for RocksDB's. Its file is allocated beforehand and
 * only ever overwritten, so cursors stay durable with no free byte or inode. It also lists the
 * delivered files that were deleted meanwhile, which RocksDB's manifest still names.
 *
 * <p>Each change writes the whole content, to the file's two halves in turn, so a torn write leaves
 * the other half. Changes come under the store's commit lock; any thread may read.
 */
public final class ReserveLog {
  static final String FILE = "RESERVE";

  /** The size of each half of the file is a multiple of this. */
  private static final int UNIT_BYTES = 64 * Sizes.KB;

  /** The room for entries other than ledgers. The rest is kept for ledgers, which free space. */
  private static final int OTHERS_BYTES = 16 * Sizes.KB;

  /** The entries' version, which is newer than any in RocksDB. */
  private static final long VERSION = Long.MAX_VALUE - 1;

  private final Path file;
  private long generation;
  private volatile Map<String, NavigableMap<byte[], FileEntry>> byFamily = Map.of();
  private volatile Set<Long> deletedFiles = Set.of();

  private ReserveLog(Path file) {
    this.file = file;
  }

  public static ReserveLog read(Path database) throws IOException {
    ReserveLog log = new ReserveLog(database.resolve(FILE));
    byte[] bytes = Files.exists(log.file) ? Files.readAllBytes(log.file) : new byte[0];
    for (int at = 0; at < bytes.length; at += UNIT_BYTES) {
      byte[] value = ValueFrame.RESERVE.soundValueAt(bytes, at);
      if (value != null) {
        log.takeIfNewer(ValueFrame.RESERVE.unwrap(value));
      }
    }
    return log;
  }

  public Path file() {
    return file;
  }

  NavigableMap<byte[], FileEntry> entries(String family) {
    return byFamily.getOrDefault(family, new TreeMap<>(Arrays::compareUnsigned));
  }

  public List<FileEntry> entries() {
    return flatten(byFamily);
  }

  public Set<Long> deletedFiles() {
    return deletedFiles;
  }

  public boolean isEmpty() {
    return byFamily.isEmpty() && deletedFiles.isEmpty();
  }

  /** The size of one half, which is the most that the log can hold. */
  public long halfBytes() {
    return file.toFile().length() / (2 * UNIT_BYTES) * UNIT_BYTES;
  }

  /** The file size that holds this many bytes of ledgers, and the list of deleted files. */
  public static long bytesFor(long ledgerBytes) {
    return 2 * UNIT_BYTES * (1 + (ledgerBytes + 2 * OTHERS_BYTES) / UNIT_BYTES);
  }

  /** Allocates the blocks of a database's reserve log, which may grow only while it is empty. */
  public static void allocate(Path database, long bytes) throws IOException {
    Path file = database.resolve(FILE);
    if (file.toFile().length() < bytes) {
      new ReserveFile(file, List.of()).growTo(bytes);
      DurableFiles.sync(file);
      DurableFiles.sync(database);
    }
  }

  /** Adds a commit's entries and syncs them. Returns false if they do not fit. */
  boolean append(List<FileEntry> added) throws IOException {
    List<FileEntry> all = new ArrayList<>(entries());
    all.addAll(added);
    Map<String, NavigableMap<byte[], FileEntry>> next = index(all);
    long othersBytes =
        flatten(next).stream()
            .filter(entry -> entry.kind() != ValueFrame.LEDGER)
            .mapToLong(entry -> Objects.requireNonNullElse(entry.value(), entry.key()).length + 2L)
            .sum();
    return othersBytes <= OTHERS_BYTES && write(next, deletedFiles);
  }

  /** Notes, durably, files that are about to be deleted. Returns false if that does not fit. */
  public boolean addDeletedFiles(Collection<Long> numbers) throws IOException {
    Set<Long> all = new HashSet<>(deletedFiles);
    all.addAll(numbers);
    return write(byFamily, all);
  }

  /**
   * Empties the log once RocksDB has its entries. It writes both halves, so that damage to one
   * cannot bring old ledgers back.
   */
  public void clear() throws IOException {
    allocate(Objects.requireNonNull(file.getParent()), bytesFor(0));
    write(Map.of(), Set.of());
    write(Map.of(), Set.of());
  }

  private boolean write(Map<String, NavigableMap<byte[], FileEntry>> entries, Set<Long> files)
      throws IOException {
    ByteWriter out = new ByteWriter(Sizes.KB).varint(generation + 1);
    out.list(files, out::varint);
    for (FileEntry entry : flatten(entries)) {
      byte[] value = entry.value();
      out.varint(value == null ? 0 : 1).sized(value == null ? entry.key() : value);
    }
    byte[] content = ValueFrame.RESERVE.wrap(out);
    long halfBytes = halfBytes();
    if (content.length > halfBytes) {
      return false;
    }
    try (RandomAccessFile halves = new RandomAccessFile(file.toFile(), "rwd")) {
      halves.seek((generation + 1) % 2 * halfBytes);
      halves.write(content);
    }
    generation++;
    byFamily = entries;
    deletedFiles = files;
    return true;
  }

  private static List<FileEntry> flatten(Map<String, NavigableMap<byte[], FileEntry>> entries) {
    return entries.values().stream().flatMap(family -> family.values().stream()).toList();
  }

  private void takeIfNewer(ByteReader in) throws DamagedValueException {
    long written = in.varint();
    if (written <= generation) {
      return;
    }
    Set<Long> files = new HashSet<>(in.list(in::varint));
    List<FileEntry> entries = new ArrayList<>();
    while (in.hasMore()) {
      boolean isPut = in.varint() == 1;
      byte[] bytes = in.sized();
      FileEntry entry =
          isPut ? FileEntry.put(bytes, 0, bytes.length, VERSION) : FileEntry.delete(bytes, VERSION);
      entries.add(Objects.requireNonNull(entry));
    }
    generation = written;
    deletedFiles = files;
    byFamily = index(entries);
  }

  /** Indexes entries by family and key. Of two entries for one key, the later wins. */
  private static Map<String, NavigableMap<byte[], FileEntry>> index(List<FileEntry> entries)
      throws DamagedValueException {
    Map<String, NavigableMap<byte[], FileEntry>> byFamily = new HashMap<>();
    for (FileEntry entry : entries) {
      byFamily
          .computeIfAbsent(entry.family(), unused -> new TreeMap<>(Arrays::compareUnsigned))
          .put(entry.key(), entry);
    }
    return byFamily;
  }
}
