package io.headwater.storage.format;

import java.io.IOException;

/** A stored value fails its checksum, or is missing or of the wrong kind. */
public final class DamagedValueException extends IOException {
  private static final long serialVersionUID = 1L;

  public DamagedValueException(String message) {
    super(message);
  }
}
