package io.headwater.app.admin;

import java.io.IOException;

/** No gateway with this config's data directory answers at its admin address. */
public final class NotRunningException extends IOException {
  private static final long serialVersionUID = 1L;

  NotRunningException(String message) {
    super(message);
  }
}
