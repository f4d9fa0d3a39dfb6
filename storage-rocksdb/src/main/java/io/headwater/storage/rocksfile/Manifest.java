package io.headwater.storage.rocksfile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.disk.DurableFiles;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** RocksDB's list of column families and live files. Salvage writes one, to reuse sound files. */
public final class Manifest {
  public static final String CURRENT = "CURRENT";

  private static final Pattern NAME = Pattern.compile("(MANIFEST-\\d{1,18})\n");
  private static final int COMPARATOR = 1;
  private static final int LOG_NUMBER = 2;
  private static final int NEXT_FILE = 3;
  private static final int LAST_VERSION = 4;
  private static final int COMPACT_CURSOR = 5;
  private static final int DELETED_FILE = 6;
  private static final int PREVIOUS_LOG = 9;
  private static final int OLDEST_LOG = 10;
  private static final int NEW_FILE = 103;
  private static final int FAMILY = 200;
  private static final int ADD_FAMILY = 201;
  private static final int DROP_FAMILY = 202;
  private static final int MAX_FAMILY = 203;
  private static final int ATOMIC_GROUP = 300;
  private static final int IGNORABLE = 1 << 13;
  private static final int END_OF_FIELDS = 1;
  private static final int PUT = 1;

  private final Map<Long, String> families = new HashMap<>(Map.of(0L, ColumnFamily.META));
  private final Map<Long, LiveFile> files = new TreeMap<>();
  private final Set<Long> deleted = new HashSet<>();
  private final List<byte[]> edits = new ArrayList<>();

  /** For each file, the edit that would delete it. */
  private final Map<Long, byte[]> deletions = new HashMap<>();

  private long lastFamily;
  private long lastVersion = -1;
  private long oldestLog;
  private boolean damaged;

  /** A file that the database needs. */
  public record LiveFile(long number, String family, long bytes, long newestVersion) {}

  /** A sound file for a new manifest, with its first and last entry, whose values do not matter. */
  public record ReusedFile(LiveFile file, FileEntry first, FileEntry last) {}

  private Manifest() {}

  /** The manifest that CURRENT names, or null if it names none that exists. */
  public static @Nullable Path current(Path database) throws IOException {
    Path current = database.resolve(CURRENT);
    if (!Files.exists(current)) {
      return null;
    }
    Matcher name = NAME.matcher(new String(Files.readAllBytes(current), ISO_8859_1));
    Path file = name.matches() ? database.resolve(name.group(1)) : null;
    return file != null && Files.exists(file) ? file : null;
  }

  /** Reads a manifest, or returns null if it is damaged. One that is only cut short looks sound. */
  public static @Nullable Manifest read(Path file) throws IOException {
    Manifest manifest = new Manifest();
    LogFile.read(
        file,
        (record, state) -> {
          manifest.damaged |= state == LogFile.State.DAMAGED;
          if (state == LogFile.State.SOUND && !manifest.damaged) {
            manifest.edits.add(record);
            manifest.apply(new ByteReader(record));
          }
        });
    return manifest.damaged || manifest.lastVersion < 0 ? null : manifest;
  }

  /** Makes a database of files that are in its directory, and do not overlap within a family. */
  public static void create(Path database, List<ReusedFile> files, int level) throws IOException {
    Set<String> names = new LinkedHashSet<>(List.of(ColumnFamily.META, ColumnFamily.DEAD_LETTERS));
    files.forEach(reused -> names.add(reused.file().family()));
    List<String> families = List.copyOf(names);
    List<byte[]> edits = new ArrayList<>();
    for (int id = 0; id < families.size(); id++) {
      ByteWriter edit = new ByteWriter(64).varint(FAMILY).varint(id);
      if (id > 0) {
        edit.varint(ADD_FAMILY).text(families.get(id));
      }
      edits.add(edit.varint(COMPARATOR).text("leveldb.BytewiseComparator").toArray());
    }
    long number = 1;
    long version = 0;
    for (ReusedFile reused : files) {
      edits.add(newFile(reused, families.indexOf(reused.file().family()), level));
      number = Math.max(number, reused.file().number() + 1);
      version = Math.max(version, reused.file().newestVersion());
    }
    ByteWriter totals = new ByteWriter(64).varint(LOG_NUMBER).varint(0);
    totals.varint(NEXT_FILE).varint(number + 1).varint(LAST_VERSION).varint(version);
    edits.add(totals.varint(MAX_FAMILY).varint(families.size() - 1).toArray());
    String name = String.format(Locale.ROOT, "MANIFEST-%06d", number);
    DurableFiles.replace(database.resolve(name), LogFile.encode(edits));
    DurableFiles.replace(database.resolve(CURRENT), (name + "\n").getBytes(UTF_8));
  }

  /** Removes files that were deleted without RocksDB from the manifest, all or none. */
  public static void removeFiles(Path database, Set<Long> numbers) throws IOException {
    Path file = numbers.isEmpty() ? null : current(database);
    Manifest manifest = file == null ? null : read(file);
    if (file == null || manifest == null) {
      return;
    }
    for (long number : numbers) {
      if (manifest.files.containsKey(number)) {
        manifest.edits.add(manifest.deletions.get(number));
      }
    }
    DurableFiles.replace(file, LogFile.encode(manifest.edits));
  }

  /** Like {@link #removeFiles}, but in memory alone. */
  public void forget(Set<Long> numbers) {
    files.keySet().removeAll(numbers);
    deleted.addAll(numbers);
  }

  public Map<Long, LiveFile> files() {
    return files;
  }

  /** Whether a file is live, or was until RocksDB was done with it. */
  public boolean knowsFile(long number) {
    return files.containsKey(number) || deleted.contains(number);
  }

  public boolean knowsFamilies(Set<Long> ids) {
    // A family that was dropped may still be in a log.
    return ids.stream().allMatch(id -> id <= lastFamily || families.containsKey(id));
  }

  public long lastVersion() {
    return lastVersion;
  }

  /** The number of the oldest write-ahead log in use. Those with lower numbers are flushed. */
  public long oldestLog() {
    return oldestLog;
  }

  private void apply(ByteReader in) throws StoreException {
    long family = 0;
    Map<LiveFile, Long> levelsOfAdded = new HashMap<>();
    while (in.hasMore()) {
      int tag = (int) in.varint();
      switch (tag) {
        case LOG_NUMBER, NEXT_FILE, PREVIOUS_LOG, ATOMIC_GROUP -> in.varint();
        case MAX_FAMILY -> lastFamily = Math.max(lastFamily, in.varint());
        case LAST_VERSION -> lastVersion = Math.max(lastVersion, in.varint());
        case OLDEST_LOG -> oldestLog = Math.max(oldestLog, in.varint());
        case FAMILY -> family = in.varint();
        case ADD_FAMILY -> families.put(family, in.text());
        case DROP_FAMILY -> dropFiles(families.getOrDefault(family, ""));
        case NEW_FILE -> {
          long level = in.varint();
          levelsOfAdded.put(readFile(in), level);
        }
        case COMPARATOR -> in.skipSized();
        case COMPACT_CURSOR -> {
          in.varint();
          in.skipSized();
        }
        case DELETED_FILE -> {
          in.varint();
          long number = in.varint();
          files.remove(number);
          deleted.add(number);
        }
        default -> {
          if ((tag & IGNORABLE) == 0) {
            throw new StoreException("the queue's manifest has the unknown field " + tag);
          }
          in.skipSized();
        }
      }
    }
    // An edit names its family after its files.
    String name = families.getOrDefault(family, "");
    for (Map.Entry<LiveFile, Long> added : levelsOfAdded.entrySet()) {
      LiveFile file = added.getKey();
      ByteWriter deletion = new ByteWriter(16).varint(DELETED_FILE).varint(added.getValue());
      deletions.put(
          file.number(), deletion.varint(file.number()).varint(FAMILY).varint(family).toArray());
      files.put(
          file.number(), new LiveFile(file.number(), name, file.bytes(), file.newestVersion()));
    }
  }

  private void dropFiles(String family) {
    deleted.addAll(files.keySet());
    files.values().removeIf(file -> file.family().equals(family));
  }

  private static LiveFile readFile(ByteReader in) {
    long number = in.varint();
    long bytes = in.varint();
    in.skipSized(); // first key
    in.skipSized(); // last key
    in.varint(); // oldest version
    long newestVersion = in.varint();
    while (in.varint() != END_OF_FIELDS) {
      in.skipSized();
    }
    return new LiveFile(number, "", bytes, newestVersion);
  }

  private static byte[] newFile(ReusedFile reused, int family, int level) {
    LiveFile file = reused.file();
    ByteWriter edit = new ByteWriter(96).varint(NEW_FILE).varint(level);
    edit.varint(file.number()).varint(file.bytes());
    edit.sized(internalKey(reused.first())).sized(internalKey(reused.last()));
    edit.varint(0).varint(file.newestVersion()).varint(END_OF_FIELDS);
    return edit.varint(FAMILY).varint(family).toArray();
  }

  private static byte[] internalKey(FileEntry entry) {
    byte[] key = Arrays.copyOf(entry.key(), entry.key().length + Long.BYTES);
    LogFile.little(key).putLong(entry.key().length, (entry.version() << Byte.SIZE) | PUT);
    return key;
  }
}
