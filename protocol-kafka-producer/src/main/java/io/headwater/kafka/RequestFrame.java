package io.headwater.kafka;

/**
 * One request, without its length.
 *
 * @param length as it was on the wire; of an oversized request, {@code bytes} is only the start
 * @param isBare it is a SASL message with no header
 */
record RequestFrame(byte[] bytes, int length, boolean isBare) {
  private static final int OVERHEAD_BYTES = 64;

  boolean isOversized() {
    return bytes.length < length;
  }

  long heldBytes() {
    return bytes.length + (long) OVERHEAD_BYTES;
  }
}
