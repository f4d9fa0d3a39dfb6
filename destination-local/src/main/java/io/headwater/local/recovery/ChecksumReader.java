package io.headwater.local.recovery;

import io.headwater.core.text.Sizes;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;

/** Reads one of DuckDB's files through a small buffer, and tests the checksums in it. */
final class ChecksumReader {
  private static final long SEED = 5381;
  private static final long WORD_FACTOR = 0xbf58476d1ce4e5b9L;
  private static final long MURMUR_SEED = 0xe17a1465L;
  private static final long MURMUR_FACTOR = 0xc6a4a7935bd1e995L;
  private static final int MURMUR_SHIFT = 47;

  private final RandomAccessFile file;
  private final long length;
  private final byte[] buffer = new byte[16 * Sizes.KB];
  private long bufferStart;
  private int buffered;

  ChecksumReader(RandomAccessFile file) throws IOException {
    this.file = file;
    this.length = file.length();
  }

  long length() {
    return length;
  }

  /** A little-endian number of up to 8 bytes. */
  long number(long at, int bytes) throws IOException {
    if (at < bufferStart || at + bytes > bufferStart + buffered) {
      if (at + bytes > length) {
        throw new EOFException();
      }
      bufferStart = at;
      buffered = (int) Math.min(buffer.length, length - at);
      file.seek(at);
      file.readFully(buffer, 0, buffered);
    }
    long value = 0;
    for (int i = bytes - 1; i >= 0; i--) {
      value = (value << 8) | (buffer[(int) (at - bufferStart) + i] & 0xFF);
    }
    return value;
  }

  byte[] bytes(long at, int count) throws IOException {
    byte[] bytes = new byte[count];
    file.seek(at);
    file.readFully(bytes);
    return bytes;
  }

  /** Whether these bytes exist, and their first eight are the checksum of the rest. */
  boolean isIntact(long at, long count) throws IOException {
    long end = at + count;
    if (end > length) {
      return false;
    }
    long stored = number(at, Long.BYTES);
    long sum = SEED;
    long next = at + Long.BYTES;
    for (; next + Long.BYTES <= end; next += Long.BYTES) {
      sum ^= number(next, Long.BYTES) * WORD_FACTOR;
    }
    int rest = (int) (end - next);
    return stored == (rest == 0 ? sum : sum ^ murmur(number(next, rest), rest));
  }

  /** MurmurHash64A of fewer than 8 bytes. */
  private static long murmur(long value, int bytes) {
    long hash = (MURMUR_SEED ^ (bytes * MURMUR_FACTOR) ^ value) * MURMUR_FACTOR;
    hash = (hash ^ (hash >>> MURMUR_SHIFT)) * MURMUR_FACTOR;
    return hash ^ (hash >>> MURMUR_SHIFT);
  }
}
