package io.headwater.local.limits;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.destination.Row;
import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.local.sql.ChecksummedFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The file {@code ages}: when each table's rows were received, and how many were deleted. The
 * writer's thread owns it.
 *
 * <p>The file may lack the newest rows, which then count as received at the next start. But it must
 * be saved before a deletion, and again before the next row is added: only then does a table's
 * count of rows tell whether the deletion took place.
 */
public final class RowAges {
  private static final int VERSION = 1;
  private static final long SAVE_SECONDS = 60;

  /** The period of saves while idle. A power cut makes rows look younger by up to this. */
  private static final long IDLE_SAVE_SECONDS = 600;

  public enum Cause {
    RETENTION,
    MAX_SIZE
  }

  private final Path file;
  private final AgeClock clock;
  private final Map<String, TableAges> tables = new HashMap<>();
  private final Map<Cause, Long> deleted = new EnumMap<>(Cause.class);
  private boolean hasNewRows;
  private boolean mustSave = true;
  private long savedAt;

  public RowAges(Path directory, MachineClock machine) {
    this.file = directory.resolve("ages");
    this.clock = new AgeClock(machine);
  }

  public void load() throws IOException {
    ByteReader in = new ByteReader(ChecksummedFiles.read(file));
    if (in.hasMore() && in.varint() == VERSION) {
      clock.readFrom(in);
      deleted.put(Cause.RETENTION, in.varint());
      deleted.put(Cause.MAX_SIZE, in.varint());
      for (int left = in.count(); left > 0; left--) {
        tables.put(in.text(), TableAges.readFrom(in));
      }
    }
    clock.now();
  }

  public long now() {
    return clock.now();
  }

  TableAges of(String table) {
    return tables.computeIfAbsent(table, unused -> new TableAges());
  }

  int tables() {
    return tables.size();
  }

  public long rows() {
    return tables.values().stream().mapToLong(TableAges::rows).sum();
  }

  long oldest() {
    return tables.values().stream().mapToLong(TableAges::oldest).min().orElse(Long.MAX_VALUE);
  }

  public long widestRowBytes() {
    return tables.values().stream().mapToLong(TableAges::rowBytes).max().orElse(0);
  }

  public long deleted(Cause cause) {
    return deleted.getOrDefault(cause, 0L);
  }

  public void add(String table, List<Row> rows) {
    long now = now();
    TableAges ages = of(table);
    rows.forEach(row -> ages.addRow(clock.timeOf(row.receipt(), now), row.json().length));
    hasNewRows = true;
  }

  void removeFirst(String table, long rows, Cause cause) {
    of(table).removeFirst(rows);
    deleted.merge(cause, rows, Long::sum);
    mustSave = true;
  }

  void forget(String table) {
    tables.remove(table);
    mustSave = true;
  }

  /**
   * Brings the ages into line with the tables' counts of rows. In doubt, rows count as younger.
   *
   * @param lost rows that are gone from unknown places
   */
  public void reconcile(Map<String, Long> counts, long lost) {
    mustSave |= tables.keySet().retainAll(counts.keySet());
    counts.forEach(
        (name, count) -> {
          TableAges table = of(name);
          mustSave |= lost > 0 || table.rows() != count;
          table.removeFirst(Math.max(lost, table.rows() - count));
          if (table.rows() < count) {
            table.add(count - table.rows(), now() + 1);
          }
        });
  }

  /** Saves the file if a deletion or a start has made it stale. Call it before adding rows. */
  public void saveIfRequired() throws IOException {
    if (mustSave) {
      save();
    }
  }

  public void saveIfDue(@Nullable Duration retention) throws IOException {
    long periodSeconds =
        retention == null ? SAVE_SECONDS : Math.min(SAVE_SECONDS, retention.toSeconds() / 16);
    long waited = now() - savedAt;
    if (mustSave
        || (hasNewRows && waited >= periodSeconds)
        || (retention != null && waited >= IDLE_SAVE_SECONDS && rows() > 0)) {
      save();
    }
  }

  public void save() throws IOException {
    long now = now();
    ByteWriter out = new ByteWriter(1024).varint(VERSION);
    clock.writeTo(out);
    out.varint(deleted(Cause.RETENTION)).varint(deleted(Cause.MAX_SIZE)).varint(tables.size());
    tables.forEach(
        (name, table) -> {
          table.merge(now);
          table.writeTo(out.text(name));
        });
    ChecksummedFiles.replace(file, out.toArray());
    mustSave = false;
    hasNewRows = false;
    savedAt = now;
  }
}
