package io.headwater.core.model;

/**
 * Whom something is counted for.
 *
 * @param route the {@code match} of the route that took the message, or empty
 */
public record Origin(Sender sender, String route) {
  public static Origin of(Envelope envelope) {
    return new Origin(envelope.sender(), envelope.routing().route());
  }
}
