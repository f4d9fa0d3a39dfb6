package io.headwater.core.net;

import io.headwater.core.model.Address;

/** A listener could not take its address. The message is one line for the operator. */
public final class ListenException extends Exception {
  private static final long serialVersionUID = 1L;

  public ListenException(String listener, Address address, Throwable cause) {
    super(
        "the %s listener cannot use %s: %s.".formatted(listener, address, cause.getMessage())
            + " Stop the program that has that port, or change the address in the config.",
        cause);
  }
}
