package io.headwater.opcua.subscribe;

/** The numbers of a subscription's messages, which count from 1 and wrap round to 1. */
final class Sequences {
  private static final long LAST = 0xFFFF_FFFFL;

  private Sequences() {}

  static long next(long sequence) {
    return sequence == LAST ? 1 : sequence + 1;
  }

  static long previous(long sequence) {
    return sequence == 1 ? LAST : sequence - 1;
  }

  static boolean isAfter(long sequence, long other) {
    return (int) (sequence - other) > 0;
  }
}
