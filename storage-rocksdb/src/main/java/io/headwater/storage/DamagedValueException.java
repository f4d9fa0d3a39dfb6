package io.headwater.storage;

import java.io.IOException;

/** A stored value fails its checksum or is not what its place says. */
final class DamagedValueException extends IOException {
  private static final long serialVersionUID = 1L;

  DamagedValueException(String message) {
    super(message);
  }
}
