package io.headwater.zerobus.arrow;

import org.jspecify.annotations.Nullable;

/** A table or a batch must go as JSON. The message says why, for status, and holds no value. */
public final class NotEncodableException extends Exception {
  private static final long serialVersionUID = 1L;

  private final transient @Nullable ArrowEncoder otherEncoder;

  NotEncodableException(String why) {
    this(why, null);
  }

  NotEncodableException(String why, @Nullable ArrowEncoder otherEncoder) {
    super(why, null, false, false);
    this.otherEncoder = otherEncoder;
  }

  /** The encoder whose columns the rows need, on a new stream; or null if they must go as JSON. */
  public @Nullable ArrowEncoder otherEncoder() {
    return otherEncoder;
  }
}
