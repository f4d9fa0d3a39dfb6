package io.headwater.bigquery;

/** Why a row cannot be written as it is. */
final class BadValue extends Exception {
  private static final long serialVersionUID = 1L;

  private final String reason;

  BadValue(String reason) {
    super(reason, null, false, false);
    this.reason = reason;
  }

  String reason() {
    return reason;
  }
}
