package io.headwater.core.forward;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;

/** The failures that a lane finds itself, rather than hears from a destination. */
final class LaneFailures {
  private LaneFailures() {}

  static DeliveryFailure unreadableQueue(Throwable cause) {
    return new DeliveryFailure(
        Problem.OTHER,
        "the queue cannot be read: " + cause.getMessage(),
        "Check the gateway's disk.");
  }

  static DeliveryFailure noRowAccepted(DeliveryFailure rejection) {
    return new DeliveryFailure(
        Problem.OTHER,
        "a row is rejected, and is held until another is accepted: " + rejection.detail(),
        rejection.advice());
  }

  static DeliveryFailure noRoomForDeadLetters() {
    return new DeliveryFailure(
        Problem.DEAD_LETTERS,
        "its records do not fit the table, and the queue has no room for more dead letters",
        "See why with `headwater dead-letters list`, then mend the table or the route; or"
            + " purge them.");
  }
}
