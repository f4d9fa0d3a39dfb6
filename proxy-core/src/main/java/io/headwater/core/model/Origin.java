package io.headwater.core.model;

/**
 * The sender and the route under which an omission is counted.
 *
 * @param route the id of the route that took the message, or empty
 */
public record Origin(Sender sender, String route) {
  public static Origin of(Envelope envelope) {
    return new Origin(envelope.sender(), envelope.routing().route());
  }
}
