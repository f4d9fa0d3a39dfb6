package io.headwater.kafka.batch;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Reads the fields of records, plain or as they are decompressed, without holding them all. */
final class RecordInput implements AutoCloseable {
  private static final byte[] EMPTY = {};

  private final Decompressors.Pieces pieces;
  private ByteBuffer piece;
  private long pieceEnd;

  RecordInput(ByteBuffer plain) {
    this.pieces = () -> null;
    this.piece = plain;
    this.pieceEnd = plain.remaining();
  }

  RecordInput(Decompressors.Pieces pieces) {
    this.pieces = pieces;
    this.piece = ByteBuffer.wrap(EMPTY);
  }

  long position() {
    return pieceEnd - piece.remaining();
  }

  boolean hasMore() throws IOException, BatchRefusal {
    while (!piece.hasRemaining()) {
      ByteBuffer next = pieces.next();
      if (next == null) {
        return false;
      }
      piece = next;
      pieceEnd += next.remaining();
    }
    return true;
  }

  byte readByte() throws IOException, BatchRefusal {
    requireMore();
    return piece.get();
  }

  /** A zigzag varint of up to 64 bits. */
  long readVarint() throws IOException, BatchRefusal {
    long zigzag = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      byte next = readByte();
      zigzag |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
    throw new IOException("a varint does not end");
  }

  /** Reads bytes into an array that grows as they come, so a false length allocates nothing. */
  byte[] readBytes(int length) throws IOException, BatchRefusal {
    byte[] bytes = EMPTY;
    int filled = 0;
    while (filled < length) {
      requireMore();
      int more = Math.min(length - filled, piece.remaining());
      if (filled + more > bytes.length) {
        bytes = Arrays.copyOf(bytes, (int) Math.min(length, 2L * (filled + more)));
      }
      piece.get(bytes, filled, more);
      filled += more;
    }
    return bytes;
  }

  @Override
  public void close() throws IOException {
    pieces.close();
  }

  private void requireMore() throws IOException, BatchRefusal {
    if (!hasMore()) {
      throw new EOFException("they end too soon");
    }
  }
}
