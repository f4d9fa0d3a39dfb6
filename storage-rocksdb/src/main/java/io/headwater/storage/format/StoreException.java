package io.headwater.storage.format;

import java.io.IOException;

/** The store cannot be opened. The message is one line for the operator. */
public final class StoreException extends IOException {
  private static final long serialVersionUID = 1L;

  public StoreException(String message) {
    super(message);
  }

  public StoreException(String message, Throwable cause) {
    super(message, cause);
  }
}
