package io.headwater.storage.salvage;

import io.headwater.storage.database.ReserveLog;
import io.headwater.storage.disk.StoreDirectory;
import io.headwater.storage.format.LastCommitMarker;
import io.headwater.storage.rocksfile.FileEntry;
import io.headwater.storage.rocksfile.Manifest;
import io.headwater.storage.rocksfile.SstFile;
import io.headwater.storage.rocksfile.WalReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The check before RocksDB opens a database, for the damage that it would pass over and then make
 * final by deleting files. It reads the manifest and the logs, and no live SST file.
 */
public final class PreOpenCheck {
  private static final Pattern NUMBERED = Pattern.compile("(\\d{1,18})\\.(sst|log)");

  private final Path database;
  private final LastCommitMarker lastCommit;
  private final ReserveLog reserveLog;
  private final NavigableMap<Long, Path> logs = new TreeMap<>();
  private final NavigableMap<Long, Path> ssts = new TreeMap<>();
  private final Map<Path, String> problems = new LinkedHashMap<>();
  private final WalReader wal = new WalReader();
  private @Nullable Manifest manifest;
  private boolean endIsLost;

  /** Checks a database, and hands the entries of its logs to a sink for each log. */
  public PreOpenCheck(Path database, Function<Path, FileEntry.Sink> sinks) throws IOException {
    this.database = database;
    // Read in this order, so that a running store's later writes cannot look like a loss.
    lastCommit = LastCommitMarker.read(database);
    reserveLog = ReserveLog.read(database);
    Path current = Manifest.current(database);
    manifest = current == null ? null : Manifest.read(current);
    list();
    if (!isNew()) {
      for (Path log : logs.values()) {
        wal.read(log, syncedVersionIn(log), sinks.apply(log));
      }
      wal.damaged().forEach(log -> problems.put(log, "is damaged"));
      checkManifest(current);
    }
  }

  /** Whether nothing was ever written here. */
  public boolean isNew() {
    return logs.isEmpty() && ssts.isEmpty() && manifest == null && lastCommit.version() == 0;
  }

  /** What is wrong with which file. */
  public Map<Path, String> problems() {
    return problems;
  }

  public List<String> describe() {
    return problems.entrySet().stream()
        .map(problem -> problem.getKey().getFileName() + " " + problem.getValue())
        .toList();
  }

  /** The manifest, or null if it cannot be trusted. */
  @Nullable Manifest manifest() {
    return manifest;
  }

  LastCommitMarker lastCommit() {
    return lastCommit;
  }

  public ReserveLog reserveLog() {
    return reserveLog;
  }

  public WalReader wal() {
    return wal;
  }

  /** Whether commits that are known to have been synced are not in the logs. */
  boolean isEndLost() {
    return endIsLost;
  }

  Collection<Path> logs() {
    return logs.values();
  }

  /** The SST files that hold the database, by number: all of them if the manifest cannot tell. */
  Map<Long, Path> ssts() {
    Map<Long, Path> live = new TreeMap<>(ssts);
    if (manifest != null) {
      live.keySet().retainAll(manifest.files().keySet());
    }
    return live;
  }

  /**
   * The version known to be synced in a log: 0 for an older log, which may end in a failed write
   * whose versions the next log used again.
   */
  long syncedVersionIn(Path log) {
    return log.equals(logs.lastEntry().getValue()) ? lastCommit.version() : 0;
  }

  public Path sst(long number) {
    return database.resolve(String.format(Locale.ROOT, "%06d.sst", number));
  }

  private void list() throws IOException {
    for (Path file : StoreDirectory.list(database)) {
      Matcher name = NUMBERED.matcher(file.getFileName().toString());
      if (name.matches()) {
        (name.group(2).equals("log") ? logs : ssts).put(Long.parseLong(name.group(1)), file);
      }
    }
    ssts.keySet().removeAll(reserveLog.deletedFiles());
    if (manifest != null) {
      manifest.forget(reserveLog.deletedFiles());
      logs.headMap(manifest.oldestLog()).clear();
    }
  }

  private void checkManifest(@Nullable Path current) throws IOException {
    if (current == null) {
      problems.put(database.resolve(Manifest.CURRENT), "is missing or names no manifest");
    } else if (manifest == null || isBehind(manifest, current)) {
      problems.put(current, "is damaged or cut short");
      manifest = null;
    }
    long reached = wal.lastVersion();
    if (reached == 0) {
      // With empty logs everything is flushed, and only the manifest has the last version.
      reached = manifest == null ? Long.MAX_VALUE : manifest.lastVersion();
    }
    // RocksDB always starts a log before it deletes one.
    endIsLost = reached < lastCommit.version() || (logs.isEmpty() && !ssts.isEmpty());
    if (endIsLost) {
      Path log = logs.isEmpty() ? database.resolve("*.log") : logs.lastEntry().getValue();
      problems.putIfAbsent(log, "lacks writes that were synced");
    }
    if (manifest != null) {
      for (Manifest.LiveFile live : manifest.files().values()) {
        Path file = ssts.get(live.number());
        if (file == null) {
          problems.put(sst(live.number()), "is missing");
        } else if (Files.size(file) != live.bytes()) {
          problems.put(file, "has the wrong size");
        }
      }
    }
  }

  /** Whether the manifest has lost edits: RocksDB would delete or skip what they describe. */
  private boolean isBehind(Manifest known, Path file) throws IOException {
    if (!known.knowsFamilies(wal.families())) {
      // A running store may have added a table meanwhile.
      Manifest now = Manifest.read(Objects.requireNonNullElse(Manifest.current(database), file));
      if (now == null || !now.knowsFamilies(wal.families())) {
        return true;
      }
    }
    for (Map.Entry<Long, Path> sst : ssts.entrySet()) {
      if (!known.knowsFile(sst.getKey()) && !isLeftOver(sst.getValue(), known)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether a file that the manifest lacks is only a copy, as an unfinished flush, compaction or
   * rewrite leaves. If a live file is gone, this file may hold the only copy.
   */
  private boolean isLeftOver(Path sst, Manifest known) throws IOException {
    Map<String, Long> newest = new HashMap<>();
    if (!SstFile.read(sst, entry -> newest.merge(entry.family(), entry.version(), Math::max))
        .isSound()) {
      return true;
    }
    if (!ssts.keySet().containsAll(known.files().keySet())) {
      return false;
    }
    // A rewritten segment has no versions.
    newest.values().removeIf(version -> version == 0);
    for (Manifest.LiveFile live : known.files().values()) {
      if (newest.getOrDefault(live.family(), 0L) <= live.newestVersion()) {
        newest.remove(live.family());
      }
    }
    return newest.values().stream().allMatch(version -> version >= wal.firstVersion());
  }
}
