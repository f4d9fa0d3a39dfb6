package io.headwater.local.recovery;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.text.Sizes;
import io.headwater.local.sql.ChecksummedFiles;
import io.headwater.local.sql.DuckDbSession;
import io.headwater.local.table.CatalogTable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The file {@code catalog-copy}: the database's headers and metadata blocks as of its last
 * checkpoint. DuckDB can read no row if any of those is damaged. The writer's thread owns it.
 */
public final class CatalogCopy {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogCopy.class);
  private static final int HEADER_BYTES = 4 * Sizes.KB;
  private static final int HEADERS = 3;
  private static final int MAX_BYTES = 4 * Sizes.MB;

  /** How the closed database compares with the copy. */
  enum Finding {
    /** The database matches the copy. */
    INTACT,
    /** The database matches the copy, now that its damaged pages are written back. */
    RESTORED,
    /** The database has had a checkpoint since the copy, perhaps by another program. */
    CHANGED,
    /** There is no copy, or too few headers are readable to tell. */
    UNKNOWN
  }

  private final Path databaseFile;
  private final Path file;

  /** The database's file. It stays open, as closing any descriptor would drop DuckDB's lock. */
  private @Nullable RandomAccessFile database;

  private byte[] copiedHeaders = new byte[0];

  public CatalogCopy(Path databaseFile) {
    this.databaseFile = databaseFile;
    this.file = databaseFile.resolveSibling("catalog-copy");
  }

  /** Makes a new copy if there has been a checkpoint, and returns whether there has. */
  public boolean refresh(DuckDbSession session) throws IOException, SQLException {
    ChecksumReader reader = new ChecksumReader(database());
    byte[] headers = reader.bytes(0, (int) Math.min(reader.length(), HEADERS * HEADER_BYTES));
    if (Arrays.equals(headers, copiedHeaders)) {
      return false;
    }
    Map<Long, byte[]> previous = read();
    Map<Long, byte[]> pages = new TreeMap<>();
    for (Map.Entry<Long, Integer> place : pageSizes(session).entrySet()) {
      long at = place.getKey();
      int bytes = place.getValue();
      // A damaged page has not been written since the previous copy, which has it right.
      byte[] page = reader.isIntact(at, bytes) ? reader.bytes(at, bytes) : previous.get(at);
      if (page != null) {
        pages.put(at, page);
      }
    }
    if (!Arrays.equals(encode(pages), encode(previous))) {
      write(pages);
    }
    copiedHeaders = headers;
    return true;
  }

  /** The first block of rows that fails its checksum, or -1. Reads the whole file. */
  public long firstDamagedBlock(DuckDbSession session) throws IOException, SQLException {
    ChecksumReader reader = new ChecksumReader(database());
    long blockBytes = session.blockBytes();
    for (CatalogTable table : CatalogTable.all(session)) {
      for (long block :
          session.numbers("SELECT DISTINCT unnest(blocks) FROM " + table.segments())) {
        if (!reader.isIntact(HEADERS * HEADER_BYTES + block * blockBytes, blockBytes)) {
          return block;
        }
      }
    }
    return -1;
  }

  /** Locks the closed database against other processes. Returns null if one has it open. */
  @Nullable FileLock tryLock() throws IOException {
    return database().getChannel().tryLock();
  }

  /** Writes back each damaged page, if the copy is of the closed database's last checkpoint. */
  Finding restore() throws IOException {
    Map<Long, byte[]> pages = read();
    ChecksumReader reader = new ChecksumReader(database());
    int matching = 0;
    for (long at = 0; at < HEADERS * HEADER_BYTES && !pages.isEmpty(); at += HEADER_BYTES) {
      if (isReadableAndIntact(reader, at, HEADER_BYTES)) {
        if (!Arrays.equals(reader.bytes(at, HEADER_BYTES), pages.get(at))) {
          return Finding.CHANGED;
        }
        matching++;
      }
    }
    if (matching < HEADERS - 1) {
      return Finding.UNKNOWN;
    }
    Finding finding = Finding.INTACT;
    for (Map.Entry<Long, byte[]> page : pages.entrySet()) {
      if (!isReadableAndIntact(reader, page.getKey(), page.getValue().length)) {
        database().seek(page.getKey());
        database().write(page.getValue());
        database().getFD().sync();
        finding = Finding.RESTORED;
      }
    }
    return finding;
  }

  /** Closes the database's file. Call it only while DuckDB has the file closed. */
  public void close() throws IOException {
    copiedHeaders = new byte[0];
    if (database != null) {
      database.close();
      database = null;
    }
  }

  /** Deletes the copy. Call it before another file takes the database's place. */
  public void discard() throws IOException {
    close();
    Files.deleteIfExists(file);
  }

  /** The sizes of the headers and metadata blocks, by their offsets in the database's file. */
  private static Map<Long, Integer> pageSizes(DuckDbSession session) throws SQLException {
    Map<Long, Integer> sizes = new TreeMap<>();
    for (long header = 0; header < HEADERS; header++) {
      sizes.put(header * HEADER_BYTES, HEADER_BYTES);
    }
    long blockBytes = session.blockBytes();
    String newest = "SELECT block_id FROM pragma_metadata_info() ORDER BY block_id DESC LIMIT ";
    for (long block : session.numbers(newest + MAX_BYTES / blockBytes)) {
      sizes.put(HEADERS * HEADER_BYTES + block * blockBytes, (int) blockBytes);
    }
    return sizes;
  }

  /** An unreadable page counts as damaged: writing over a bad sector makes the disk replace it. */
  private static boolean isReadableAndIntact(ChecksumReader reader, long at, int bytes) {
    try {
      return reader.isIntact(at, bytes);
    } catch (IOException e) {
      LOG.debug("A page of the local database cannot be read", e);
      return false;
    }
  }

  private RandomAccessFile database() throws IOException {
    if (database == null) {
      database = new RandomAccessFile(databaseFile.toFile(), "rw");
    }
    return database;
  }

  private Map<Long, byte[]> read() throws IOException {
    Map<Long, byte[]> pages = new TreeMap<>();
    for (ByteReader in = new ByteReader(ChecksummedFiles.read(file)); in.hasMore(); ) {
      pages.put(in.varint(), in.sized());
    }
    return pages;
  }

  private void write(Map<Long, byte[]> pages) throws IOException {
    try {
      ChecksummedFiles.replace(file, encode(pages));
    } catch (IOException e) {
      // Delete the stale copy, which could bring back an old header.
      Files.deleteIfExists(file);
      LOG.debug("The local catalog is copied again at the next checkpoint", e);
    }
  }

  private static byte[] encode(Map<Long, byte[]> pages) {
    ByteWriter out = new ByteWriter(64 * Sizes.KB);
    pages.forEach((at, page) -> out.varint(at).sized(page));
    return out.toArray();
  }
}
