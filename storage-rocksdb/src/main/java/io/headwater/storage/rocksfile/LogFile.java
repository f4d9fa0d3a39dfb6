package io.headwater.storage.rocksfile;

import io.headwater.core.disk.UnwrittenTail;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Reads RocksDB's log format, which the write-ahead log and the manifest share, past any damage.
 * The file is in blocks of 32 KB. A record is one or more fragments, each within a block and with a
 * header: a checksum, a length and a type.
 */
public final class LogFile {
  private static final int BLOCK = 32 * 1024;
  private static final int HEADER = 7;
  private static final int FULL = 1;
  private static final int FIRST = 2;
  private static final int MIDDLE = 3;
  private static final int LAST = 4;

  private final Sink sink;
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
  private boolean inRecord;
  private boolean broken;
  private byte[] block = new byte[0];
  private byte[] nextBlock = new byte[0];

  enum State {
    SOUND,
    /** The record holds all the bytes up to the next sound record, or to the end of the file. */
    DAMAGED,
    /** The file ends within the record, as after a power cut. */
    CUT_SHORT
  }

  /** Takes records in order. */
  @FunctionalInterface
  interface Sink {
    void accept(byte[] record, State state) throws IOException;
  }

  private LogFile(Sink sink) {
    this.sink = sink;
  }

  static void read(Path file, Sink sink) throws IOException {
    LogFile log = new LogFile(sink);
    try (InputStream in = Files.newInputStream(file)) {
      log.nextBlock = in.readNBytes(BLOCK);
      while (log.nextBlock.length > 0) {
        log.block = log.nextBlock;
        // A short block is the last one, even if the file is growing.
        log.nextBlock = log.block.length == BLOCK ? in.readNBytes(BLOCK) : new byte[0];
        log.readBlock();
      }
    }
    if (log.inRecord) {
      log.emit(log.broken ? State.DAMAGED : State.CUT_SHORT);
    }
  }

  /** The bytes of a log with these records. */
  public static byte[] encode(List<byte[]> records) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (byte[] record : records) {
      for (int at = 0; at < record.length; ) {
        if (BLOCK - out.size() % BLOCK < HEADER) {
          out.writeBytes(new byte[BLOCK - out.size() % BLOCK]);
        }
        int length = Math.min(record.length - at, BLOCK - out.size() % BLOCK - HEADER);
        boolean ends = at + length == record.length;
        int type = at == 0 ? (ends ? FULL : FIRST) : (ends ? LAST : MIDDLE);
        CRC32C crc = new CRC32C();
        crc.update(type);
        crc.update(record, at, length);
        byte[] header = new byte[HEADER];
        little(header).putInt(masked(crc)).putShort((short) length).put((byte) type);
        out.writeBytes(header);
        out.write(record, at, length);
        at += length;
      }
    }
    return out.toByteArray();
  }

  static ByteBuffer little(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private void readBlock() throws IOException {
    int at = 0;
    while (at + HEADER <= block.length) {
      int next = soundEnd(at);
      if (next > 0) {
        takeSound(at, next);
      } else if (!inRecord && nextBlock.length == 0 && UnwrittenTail.isAt(block, at)) {
        return;
      } else {
        next = endByChecksum(at);
        if (next < 0 && isCutShort(at)) {
          if (block[at + 6] <= FIRST && inRecord) {
            emit(State.DAMAGED);
          }
          append(at, block.length);
          return;
        }
        next = next < 0 ? resumeAfter(at) : next;
        broken = true;
        append(at, next);
      }
      at = next;
    }
  }

  private void takeSound(int at, int next) throws IOException {
    int type = block[at + 6];
    boolean starts = type == FULL || type == FIRST;
    if (starts && inRecord) {
      emit(State.DAMAGED);
    }
    broken |= !starts && !inRecord;
    append(at, next);
    if (type == FULL || type == LAST) {
      emit(broken ? State.DAMAGED : State.SOUND);
    }
  }

  private void append(int at, int next) {
    inRecord = true;
    pending.write(block, at + HEADER, next - at - HEADER);
  }

  private void emit(State state) throws IOException {
    byte[] record = pending.toByteArray();
    pending.reset();
    inRecord = false;
    broken = false;
    sink.accept(record, state);
  }

  private int claimedEnd(int at) {
    return at + HEADER + Short.toUnsignedInt(little(block).getShort(at + 4));
  }

  private boolean hasType(int at) {
    return block[at + 6] >= FULL && block[at + 6] <= LAST;
  }

  /** Where the fragment at an offset ends, or -1 if it is not sound. */
  private int soundEnd(int at) {
    if (at + HEADER > block.length || !hasType(at) || claimedEnd(at) > block.length) {
      return -1;
    }
    CRC32C crc = new CRC32C();
    crc.update(block, at + 6, claimedEnd(at) - at - 6);
    return masked(crc) == little(block).getInt(at) ? claimedEnd(at) : -1;
  }

  /** Where a fragment ends if only its length is damaged, or -1. */
  private int endByChecksum(int at) {
    int expected = little(block).getInt(at);
    CRC32C crc = new CRC32C();
    for (int i = at + 6; i < block.length; i++) {
      crc.update(block[i]);
      if (masked(crc) == expected) {
        return i + 1;
      }
    }
    return -1;
  }

  private boolean isCutShort(int at) {
    return hasType(at) && claimedEnd(at) > block.length && claimedEnd(at) <= BLOCK;
  }

  /**
   * Where to go on after a damaged fragment. A payload may hold what looks like a fragment, so one
   * that is found by searching counts only if sound ones lead from it to the block's end.
   */
  private int resumeAfter(int damagedAt) {
    if (hasType(damagedAt) && soundEnd(claimedEnd(damagedAt)) > 0) {
      return claimedEnd(damagedAt);
    }
    for (int start = damagedAt + HEADER; start + HEADER <= block.length; start++) {
      int at = start;
      int lastType = 0;
      for (int next = soundEnd(at); next > 0; next = soundEnd(at)) {
        lastType = block[at + 6];
        at = next;
      }
      boolean reachesEnd = at == block.length || BLOCK - at < HEADER;
      if (lastType != 0 && reachesEnd && (lastType == FIRST || !nextBlockContinues())) {
        return start;
      }
    }
    return block.length;
  }

  private boolean nextBlockContinues() {
    return nextBlock.length >= HEADER && (nextBlock[6] == MIDDLE || nextBlock[6] == LAST);
  }

  private static int masked(CRC32C crc) {
    return Integer.rotateRight((int) crc.getValue(), 15) + 0xa282ead8;
  }
}
