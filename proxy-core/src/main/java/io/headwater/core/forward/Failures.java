package io.headwater.core.forward;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import java.time.Duration;

/** The failures that the forwarder finds itself, rather than hears from a destination. */
public final class Failures {
  private Failures() {}

  /** {@code what} did not happen within the limit. */
  public static DeliveryFailure timeout(String what, Duration limit) {
    return new DeliveryFailure(
        Problem.TIMEOUT,
        what + " within " + limit.toMillis() + "ms",
        "Check the uplink. Records are held and delivery is retried.");
  }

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

  public static DeliveryFailure retriedSlowly(DeliveryFailure failure) {
    return new DeliveryFailure(
        failure.problem(),
        failure.detail(),
        failure.advice() + " Once that is done, `headwater reload` retries at once.");
  }

  static DeliveryFailure noRoomForDeadLetters() {
    return new DeliveryFailure(
        Problem.DEAD_LETTERS,
        "its records do not fit the table, and the queue has no room for more dead letters",
        "See why with `headwater dead-letters list`, then mend the table or the route; or"
            + " purge them.");
  }
}
