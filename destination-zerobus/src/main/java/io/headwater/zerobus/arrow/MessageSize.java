package io.headwater.zerobus.arrow;

/** Counts a message's bytes before compression, ahead of their allocation. */
final class MessageSize {
  static final int MAX_MESSAGE_BYTES = 2 << 20;

  /** Bounds one row, since nulls take room too: a small row of a wide type could fill the heap. */
  static final int MAX_ROW_BYTES = 4 << 20;

  private long bytes;
  private long rowStart;

  long bytes() {
    return bytes;
  }

  void startRow() {
    rowStart = bytes;
  }

  void add(int more) throws NotEncodableException {
    bytes += more;
    requireRowOf(bytes - rowStart);
  }

  static void requireRowOf(long rowBytes) throws NotEncodableException {
    if (rowBytes > MAX_ROW_BYTES) {
      throw new NotEncodableException("a row takes more than 4 MiB as JSON or as Arrow");
    }
  }
}
