package io.headwater.kafka;

/** A request that the protocol has no answer for, so its connection is closed. */
final class BadRequest extends Exception {
  private static final long serialVersionUID = 1L;

  BadRequest(String reason) {
    super(reason, null, false, false);
  }
}
