package io.headwater.storage.rocksfile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headwater.core.disk.ByteReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.rocksdb.Options;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileReader;
import org.rocksdb.Status;

/**
 * Reads one of RocksDB's SST files, which are a few megabytes each. Unlike RocksDB's own reader it
 * shows deletes and versions, goes on after a damaged block, and can do without the index.
 *
 * @param damagedValues a block that cannot be uncompressed counts as one
 */
public record SstFile(boolean isSound, boolean hasRangeDeletes, int damagedValues) {
  private static final int FOOTER_BYTES = 53;
  private static final int METAINDEX_SIZE_IN_FOOTER = 13;
  private static final Pattern FAILED_BLOCK = Pattern.compile("offset (\\d+) size");

  private record Handle(int offset, int size) {
    int next() {
      return offset + size + SstBlock.TRAILER;
    }
  }

  /** Hands every readable entry to the sink, in the order of keys. */
  public static SstFile read(Path path, FileEntry.Sink sink) throws IOException {
    byte[] file = Files.readAllBytes(path);
    boolean checksumsHold = true;
    boolean hasRangeDeletes = false;
    long failedBlock = -1;
    try (Options options = new Options();
        SstFileReader reader = new SstFileReader(options)) {
      reader.open(path.toString());
      hasRangeDeletes = reader.getTableProperties().getNumRangeDeletions() > 0;
      reader.verifyChecksum();
    } catch (RocksDBException e) {
      if (e.getStatus() != null && e.getStatus().getCode() == Status.Code.IOError) {
        throw new IOException(e.getMessage(), e);
      }
      checksumsHold = false;
      Matcher block = FAILED_BLOCK.matcher(String.valueOf(e.getMessage()));
      failedBlock = block.find() ? Long.parseLong(block.group(1)) : -1;
    }
    int damaged = 0;
    List<Handle> handles = indexed(file);
    for (Handle handle : handles.isEmpty() && !checksumsHold ? walked(file) : handles) {
      SstBlock block = SstBlock.at(file, handle.offset(), handle.size());
      if (block == null) {
        damaged++;
      } else {
        block.read(0, true);
        damaged += block.drainTo(sink, handle.offset() == failedBlock);
      }
    }
    return new SstFile(checksumsHold && damaged == 0, hasRangeDeletes, damaged);
  }

  /** The data blocks that the index lists, or none unless they reach the index with no gap. */
  private static List<Handle> indexed(byte[] file) {
    try {
      Handle index = indexHandle(file);
      SstBlock block = Objects.requireNonNull(SstBlock.at(file, index.offset(), index.size()));
      ByteReader in = new ByteReader(ByteBuffer.wrap(block.bytes, 0, block.end));
      List<Handle> handles = new ArrayList<>();
      int next = 0;
      while (in.hasMore()) {
        in.varint();
        in.skipSized();
        Handle handle = new Handle(Math.toIntExact(in.varint()), Math.toIntExact(in.varint()));
        if (handle.offset() != next || handle.size() <= 0) {
          return List.of();
        }
        handles.add(handle);
        next = handle.next();
      }
      return next == index.offset() ? handles : List.of();
    } catch (RuntimeException damaged) {
      return List.of();
    }
  }

  private static Handle indexHandle(byte[] file) {
    int footer = file.length - FOOTER_BYTES;
    int size = LogFile.little(file).getInt(footer + METAINDEX_SIZE_IN_FOOTER);
    int offset = footer - SstBlock.TRAILER - size;
    Objects.checkFromIndexSize(offset, size, footer);
    ByteBuffer buffer = ByteBuffer.wrap(file, offset, size);
    ByteReader in = new ByteReader(buffer);
    String name = "";
    while (true) {
      String shared = name.substring(0, Math.toIntExact(in.varint()));
      byte[] own = new byte[in.count()];
      in.varint();
      buffer.get(own);
      name = shared + new String(own, ISO_8859_1);
      Handle handle = new Handle(Math.toIntExact(in.varint()), Math.toIntExact(in.varint()));
      if (name.equals("rocksdb.index")) {
        return handle;
      }
    }
  }

  /** The blocks from the file's start, each found from the end of the one before. */
  private static List<Handle> walked(byte[] file) {
    List<Handle> handles = new ArrayList<>();
    int at = 0;
    for (int size = SstBlock.measure(file, at); size > 0; size = SstBlock.measure(file, at)) {
      Handle handle = new Handle(at, size);
      handles.add(handle);
      at = handle.next();
    }
    return handles;
  }
}
