package io.headwater.core.shape;

/** A record cannot become a row of its table yet. The message is its dead letter's reason. */
public final class UnfitException extends Exception {
  private static final long serialVersionUID = 1L;

  private final String reason;

  public UnfitException(String reason) {
    super(reason, null, false, false);
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }
}
