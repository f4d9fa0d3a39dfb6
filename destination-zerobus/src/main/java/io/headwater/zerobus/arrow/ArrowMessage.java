package io.headwater.zerobus.arrow;

/**
 * One record batch.
 *
 * @param header Flight's {@code data_header}
 * @param body Flight's {@code data_body}
 * @param rows at least 1
 */
public record ArrowMessage(byte[] header, byte[] body, int rows) {
  public int bytes() {
    return header.length + body.length;
  }
}
